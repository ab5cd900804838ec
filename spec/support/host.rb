# frozen_string_literal: true

require 'set'
require 'puppet'
require 'tmpdir'
require_relative 'scripted_agent'
require_relative '../../lib/puppet_x/docker_digest/agent'

# An agent that is really installed on this machine must stay out of the specs' reach.
PuppetX::DockerDigest::Launcher.send(:remove_const, :SYSTEM_DIRECTORIES)
PuppetX::DockerDigest::Launcher.const_set(:SYSTEM_DIRECTORIES, [])

RSpec.shared_context 'with a host' do
  let(:directory) { Dir.mktmpdir('docker-digest-spec') }
  let(:agent) { ScriptedAgent.new(directory) }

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
    # Puppet queues what is logged without a destination, and would hand it to the next example's.
    Puppet::Util::Log.with_destination(Puppet::Test::LogCollector.new([])) { nil }
  end
end
