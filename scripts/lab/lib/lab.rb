# frozen_string_literal: true

# The lab for Ruby: a registry, an engine and Puppet, as the demo and the acceptance specs use them.
module Lab
  class Error < StandardError; end

  SCRIPTS = File.expand_path('..', __dir__)
  CHECKOUT = File.expand_path('../..', SCRIPTS)
end

raise Lab::Error, 'This starts engines. Run it under scripts/lab/isolate.' unless ENV['DOCKER_DIGEST_LAB'] == '1'

require_relative 'lab/engine'
require_relative 'lab/host'
require_relative 'lab/index'
require_relative 'lab/registry'
