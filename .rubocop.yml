AllCops:
  # Puppet 7 ships Ruby 2.7.
  TargetRubyVersion: 2.7
  NewCops: enable
  SuggestExtensions: false
  Exclude:
    - '**/target/**/*'
    - 'dist/**/*'
    - 'packaging/rpm/*.spec'

# Types, providers and specs are each one block by design.
Metrics/BlockLength:
  Exclude:
    - 'lib/puppet/**/*'
    - 'spec/**/*'

Metrics/MethodLength:
  Max: 15

Metrics/ParameterLists:
  CountKeywordArgs: false

Metrics/AbcSize:
  Max: 22
