---
version: 5
hierarchy:
  - name: Everything
    data_hash: yaml_data
    path: /etc/puppet/common.yaml
