# frozen_string_literal: true

require_relative '../support/puppet_run'
require_relative '../../lib/puppet_x/docker_digest/run_pulls'

RSpec.describe 'the pulls of puppetlabs-docker beside a docker_image_digest' do
  include_context 'with Puppet'

  # Which of the start script and docker::image would pull an image that the host has.
  def pulls(attributes)
    resources = graph(<<~PUPPET).vertices
      #{PuppetRun::DOCKER}
      docker::run { 'web': image => 'nginx', pull_on_start => true }
      docker::image { 'nginx': ensure => latest }
      docker_image_digest { 'nginx': #{attributes} }
    PUPPET
    script = resources.find { |resource| resource.ref.end_with?('web-start.sh]') }
    exec = resources.find { |resource| resource.ref == 'Exec[docker pull nginx]' }
    [script.parameter(:content).actual_content.include?('pull nginx'), exec[:unless].nil?]
  end

  # The commands that a `docker::run` with `restart` gives to Docker.
  def commands(attributes)
    File.write("#{directory}/bin/docker", "#!/bin/sh\necho $1 >> #{directory}/commands\n", perm: 0o755)
    PuppetX::DockerDigest::RunPulls.watch
    apply(<<~PUPPET)
      docker::run { 'web': image => 'nginx', restart => 'always', ports => ['80:80'] }
      docker_image_digest { 'nginx': #{attributes} }
    PUPPET
    File.readlines("#{directory}/commands", chomp: true)
  end

  ['ensure => latest', 'ensure => present', 'noop => false'].each do |attributes|
    it "are removed with #{attributes}, with a warning" do
      expect(pulls(attributes)).to eq([false, false])
      expect(logs(:warning)).to include(/does not pull at its start/, /no longer pulls/)
      expect(commands(attributes)).to eq(%w[container rm run])
    end
  end

  it "stay with the resource's own noop" do
    expect(pulls('noop => true')).to eq([true, true])
    expect(logs(:warning).grep(/pull/)).to be_empty
    expect(commands('noop => true')).to eq(%w[container rm pull run])
  end

  it 'are removed in a noop run, which shows what a real run would change' do
    Puppet[:noop] = true

    expect(pulls('')).to eq([false, false])
  ensure
    Puppet[:noop] = false
  end
end
