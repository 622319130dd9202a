question: Should we drop the legacy_id column today?
framing: The orders table has 40 million rows. No code has written the column since version 1.2.
signals:
  - A search of all three services finds no read of legacy_id.
  - The query log of the last 7 days has no statement that names it.
  - The finance export runs once a month, from a repository that nobody searched.
constraints:
  - No data may be lost for good.
