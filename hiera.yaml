---
version: 5
hierarchy:
  - name: operating system
    paths:
      - os/%{facts.os.name}-%{facts.os.release.major}.yaml
      - os/%{facts.os.family}-%{facts.os.release.major}.yaml
      - os/%{facts.os.family}.yaml
  - name: common
    path: common.yaml
