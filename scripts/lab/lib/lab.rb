# frozen_string_literal: true

require 'timeout'

# The lab for Ruby: a registry, an engine and Puppet, as the demo and the acceptance specs use them.
module Lab
  class Error < StandardError; end

  SCRIPTS = File.expand_path('..', __dir__)
  CHECKOUT = File.expand_path('../..', SCRIPTS)
  CACHE = ENV.fetch('LAB_CACHE', nil)

  # Returns once the block is true. Most checks start a program, so the pause grows to a second to save processor time.
  def self.await(what, seconds: 120)
    pause = 0.05
    Timeout.timeout(seconds) { sleep(pause = [pause * 1.5, 1].min) until yield }
  rescue Timeout::Error
    raise Error, "Waited #{seconds} s for #{what}"
  end
end

raise Lab::Error, 'This starts engines. Run it under scripts/lab/isolate.' unless ENV['DOCKER_DIGEST_LAB'] == '1'

require_relative 'lab/bare_host'
require_relative 'lab/cosign'
require_relative 'lab/engine'
require_relative 'lab/host'
require_relative 'lab/index'
require_relative 'lab/registry'
require_relative 'lab/shop'
require_relative 'lab/site'
require_relative 'lab/systemd_host'
