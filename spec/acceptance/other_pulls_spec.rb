# frozen_string_literal: true

require_relative 'support/docker_run'

# Puppet 7 calls a deferred function before the run, and Puppet 8 at its resource's turn.
Acceptance.describe 'Beside resources that pull by themselves' do
  include DockerRun

  before(:context) do
    names = %w[young unmanaged image built]
    %w[young unmanaged image].each { |name| release(name, '1') && engine.docker('pull', registry[name]) }
    host.write('build/Dockerfile', "FROM #{registry['young']}\nUSER 0\n")
    engine.docker('build', '--tag', registry['built'], host.path('build'))
    run_container('young', registry['young'])
    names.each { |name| release(name, '2') }
    held = %w[young image].to_h { |name| [registry[name], { min_age: '1d' }] }
    hiera('docker::runs': instances(young: { restart: 'always', ports: ['8080:80'] }, built: { restart: 'always' }),
          'docker_image_digest::images': held)
    @starts = engine.starts_during { @run = host.apply(<<~PUPPET) }
      #{DockerRun::SITE}
      docker::run { 'unmanaged': image => '#{registry['unmanaged']}', restart => 'always' }
      docker::image { '#{registry['image']}': ensure => latest }
    PUPPET
  end

  it 'lets a docker::run with `restart` recreate its container, but not on held content' do
    expect(@starts).to include('young'), @run.inspect
    expect([engine.version_running_in('young'), engine.version_of(registry['young'])]).to eq(%w[1 1])
  end

  it 'keeps docker::image from pulling held content' do
    expect(@run.resources(:failed)).to be_empty
    expect(engine.version_of(registry['image'])).to eq('1')
  end

  it "never replaces an image that was built here by a third party's, and says so" do
    expect(engine.version_running_in('built')).to eq('1')
    expect(@run.logged('warning', registry['built'])).to include('may have been built here')
  end

  it 'leaves the pulls of other images as they are' do
    expect(engine.version_running_in('unmanaged')).to eq('2')
  end
end
