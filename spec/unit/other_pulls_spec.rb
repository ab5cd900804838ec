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

  # The commands that a `docker::run` with `restart` sends to Docker.
  def commands(attributes, missing: false, late: true, running: 'nginx', first: '')
    File.write("#{directory}/bin/docker", <<~SHELL, perm: 0o755)
      #!/bin/sh
      [ $1 != image ] || exec /usr/bin/test #{missing} = false -o -s #{directory}/requests -a ! -e #{directory}/unpullable
      [ $1 != container ] || echo sha256:a #{running}
      echo $1 >> #{directory}/commands
    SHELL
    File.write("#{directory}/commands", '')
    PuppetX::DockerDigest::RunPulls.install
    apply(<<~PUPPET, late: late)
      docker::run { 'web': image => 'nginx', restart => 'always', ports => ['80:80'] }
      #{first} docker_image_digest { 'nginx': #{attributes} }
    PUPPET
    File.readlines("#{directory}/commands", chomp: true)
  end

  ['ensure => latest', 'ensure => present', 'noop => false', 'staged => true, noop => true'].each do |attributes|
    it "are removed with #{attributes}, with a warning" do
      expect(pulls(attributes)).to eq([false, false])
      expect(logs(:warning)).to include(/does not pull at its start/, /no longer pulls/)
      expect(commands(attributes)).to eq(%w[container rm run])
    end
  end

  it 'wait for a missing image, even if Puppet resolves Deferred values before the run' do
    expect(commands('', missing: true, late: false)).to eq(%w[container rm run])
  end

  it 'leave the container alone if the image could not be pulled' do
    FileUtils.touch("#{directory}/unpullable")

    expect(commands('', missing: true)).to be_empty
    expect(commands('discovered => true', missing: true)).to eq(%w[container rm run])
  end

  it 'leave a container on its previous tag if Puppet skips the image' do
    failing = "file { '#{directory}/missing/file': ensure => file } ->"

    expect(commands("containers => 'web'", running: 'nginx:1.26', first: failing)).to eq(%w[ps container])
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
