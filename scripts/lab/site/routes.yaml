---
server:
  facts:
    terminus: puppetdb
    cache: json
