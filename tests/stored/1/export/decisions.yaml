format: 1
line:
  extensions:
    '0071': '2025-10-04T00:00:00+00:00'
  marks:
  - student: '0071'
    question: why
    answer: It cancels the 2.
    score: 1/2
    reason: Say which 2.
