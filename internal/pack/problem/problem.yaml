name: <<.Description.Heading>>
source: <<.Source.Text>>
limits:
  memory: <<.Megabytes>>
  # The time limit is <<.Seconds>> s. Kattis takes its own from the accepted
  # submissions, and DOMjudge reads it in domjudge-problem.ini.
  time_multiplier: 5
