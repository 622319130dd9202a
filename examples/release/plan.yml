steps:
  - {name: stamp, run: sed s/VERSION/1.4.0/ notes.txt > notes.out, tier: T2}
  - {name: verify, run: grep 1.4.0 notes.out, tier: T1}
  # A copy stands in for an upload, so that the example is safe to approve.
  - {name: publish, run: cp notes.out published.out, tier: T4}
  - {name: announce, run: cat published.out, tier: T1}
