repo:
  namespace: restride
  api: v2.0
