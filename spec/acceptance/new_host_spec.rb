# frozen_string_literal: true

require_relative 'support/acceptance'

# By default, install_from_tarball_spec.rb and the unit specs cover this.
Acceptance.describe_with_all 'A host that has no agent yet' do
  before(:context) do
    registry.push('app', '1')
    host.remove_agent
    manifest = <<~PUPPET
      notice("the fact is ${facts['docker_image_digests'].type}")
      file { '#{host.path('bin/docker-digest')}': ensure => link, target => '#{Lab::Host::AGENT}' }
      -> #{declare('app')}
    PUPPET
    @noop = host.apply(manifest, '--noop')
    @real = host.apply(manifest)
  end

  it 'has no fact, and logs nothing about it' do
    expect(@real.output).to include('the fact is Undef')
    expect(@real.output).not_to match(/^(Warning|Error).*docker.(image.)?digest/i)
  end

  it 'does not fail under noop' do
    expect(@noop.outcome(image('app'))).to eq(:noop), @noop.inspect
  end

  it 'uses an agent that the same run installs' do
    expect(@real).to have_attributes(status: 2)
    expect(engine.version_of(registry['app'])).to eq('1')
  end
end
