# frozen_string_literal: true

require_relative 'support/docker_run'

Acceptance.describe 'Bad images under systemd', pairs: Acceptance.by_default(Acceptance::NEWEST) do
  include DockerRun

  crash = ['/busybox', 'sh', '-c', 'echo last words; exit 3']
  bad = {
    'exits' => { Cmd: crash },
    'sick' => { Healthcheck: { Test: %w[CMD /busybox false], Interval: 3600 * (10**9) } },
    'unstartable' => { Cmd: %w[/missing] }
  }
  containers = [*bad.keys, 'twin']

  before(:context) do
    hiera('docker::runs': instances(exits: {}, twin: { image: 'exits' }, sick: {}, unstartable: {}),
          'docker_image_digest::images': { registry['sick'] => { health_timeout: '3s' } })
    bad.each_key { |name| release(name, '1') }
    step(awaiting: containers)

    bad.each { |name, settings| release(name, '2', **settings) }
    @failing = step
    @survivors = versions_running_in(*containers)
    @tags = bad.keys.map { |name| engine.version_of(registry[name]) }
    @later = Array.new(3) { step }

    bad.each_key { |name| release(name, '3') }
    release('unstartable', '3', Cmd: crash)
    @mended = step('--debug')
  end

  it 'fails the run, and says for each image why, and what became of it' do
    expect(@failing.run.resources(:failed)).to match_array(bad.keys.map { |name| image(name) })
    expect(@failing.run.logged('err', registry['exits'])).to match(/status 3.*rolled back.*quarantined/)
    expect(@failing.run.logged('err', registry['sick'])).to match(/healthy within 3s.*rolled back.*quarantined/)
    expect(@failing.run.logged('err', registry['unstartable'])).to match(/did not get.*rolled back.*quarantined/)
  end

  it 'leaves the old content serving, and under the tag' do
    expect(@survivors + @tags).to all(eq('1'))
  end

  it 'spares the other instance of an image that has failed in one' do
    expect(@failing.units & %w[docker-exits docker-twin]).to have_attributes(size: 1)
  end

  it "shows the container's last lines under --debug alone" do
    expect(@failing.run.output).not_to include('last words')
    expect(@mended.run.logged('debug', registry['unstartable'])).to include('last words')
  end

  it 'is quiet for the next three runs' do
    expect(@later).to all(be_quiet)
  end

  it 'deploys the next good push' do
    expect(versions_running_in('exits', 'twin', 'sick', 'unstartable')).to eq(%w[3 3 3 1])
  end
end
