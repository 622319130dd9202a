steps:
  - {name: sort, run: sort -u words.txt > words.out, tier: T2}
  - {name: verify, run: sort -cu words.out && grep -c . words.out, tier: T1}
