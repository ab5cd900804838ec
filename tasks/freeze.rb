#!/usr/bin/env -S PATH=/opt/puppetlabs/puppet/bin:${PATH} ruby
# frozen_string_literal: true

require_relative '../lib/puppet_x/docker_digest/task'

PuppetX::DockerDigest::Task.main('freeze')
