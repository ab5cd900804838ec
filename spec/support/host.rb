# frozen_string_literal: true

require 'set'
require 'puppet'
require 'timeout'
require 'tmpdir'
require_relative 'scripted_agent'
require_relative '../../lib/puppet_x/docker_digest/agent'

# An agent that is really installed on this machine must not be found by the specs.
PuppetX::DockerDigest::Launcher.send(:remove_const, :SYSTEM_DIRECTORIES)
PuppetX::DockerDigest::Launcher.const_set(:SYSTEM_DIRECTORIES, [])

RSpec.shared_context 'with a host' do
  let(:directory) { Dir.mktmpdir('docker-digest-spec') }
  let(:agent) { ScriptedAgent.new(directory) }

  # Raises Timeout::Error in the block once `ready` is true, as Puppet's `runtimeout` would.
  def interrupt_when(ready)
    example = Thread.current
    watcher = Thread.new do
      sleep 0.01 until ready.call
      example.raise(Timeout::Error)
    end
    yield
  ensure
    watcher.kill
  end

  around do |example|
    environment = ENV.to_h
    ENV.update('PATH' => File.dirname(agent.command), 'DOCKER_DIGEST_CONFIG' => "#{directory}/config.yaml",
               'DOCKER_DIGEST_STATE_DIR' => "#{directory}/state", 'DOCKER_DIGEST_SOCKET' => "#{directory}/agent.sock")
    agent.install
    example.run
  ensure
    PuppetX::DockerDigest::Agent.shared.close
    ENV.replace(environment)
    FileUtils.remove_entry(directory)
    # Puppet queues what is logged without a destination, and would pass it to the next example.
    Puppet::Util::Log.with_destination(Puppet::Test::LogCollector.new([])) { nil }
  end
end
