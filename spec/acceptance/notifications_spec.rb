# frozen_string_literal: true

require_relative 'support/acceptance'

Acceptance.describe 'Notifications from Puppet', pairs: Acceptance.by_default(Acceptance::NEWEST) do
  # Puppet writes the settings in the first run, after the agent has started.
  def manifest
    <<~PUPPET
      class { 'docker_image_digest':
        settings => { notify_command => ['sh', '-c', 'cat >>"$0"', '#{host.path('received')}'] },
      }
      #{declare('one', "require => Class['docker_image_digest']")}
      #{declare('two', "require => Class['docker_image_digest']")}
    PUPPET
  end

  def received
    File.readlines(host.path('received')).map { |line| JSON.parse(line) }
  end

  after(:context) { FileUtils.rm_f([Lab::Host::SETTINGS, '/etc/docker-digest/puppet-secrets.yaml']) }

  it 'sends one summary for a run, alone or through the resident agent' do
    %w[one two].each { |name| registry.push(name, '1') }
    expect(host.apply(manifest)).to have_attributes(status: 2)
    expect(received).to match([include('event' => 'summary', 'by' => 'puppet', 'count' => 2)])

    resident = host.serve('--tag-resolution-interval', '1h')
    %w[one two].each { |name| registry.push(name, '2') }
    expect(host.apply(manifest)).to have_attributes(status: 2)
    resident.stop
    expect(received.flat_map { |body| body.fetch('events', []) }.count { |each| each['event'] == 'pulled' }).to eq(4)
    expect(received.map { |body| body['event'] } - ['available']).to eq(%w[summary summary])
  ensure
    resident&.stop
  end
end
