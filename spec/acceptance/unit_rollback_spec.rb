# frozen_string_literal: true

require_relative 'support/docker_run'

Acceptance.describe 'Bad images under systemd', pairs: Acceptance.by_default(Acceptance::NEWEST) do
  include DockerRun

  crash = ['/busybox', 'sh', '-c', 'echo last output; exit 3']
  bad = {
    'exits' => { Cmd: crash },
    'unhealthy' => { Healthcheck: { Test: %w[CMD /busybox false], Interval: 3600 * (10**9) } },
    'unstartable' => { Cmd: %w[/missing] }
  }
  containers = [*bad.keys, 'twin', 'late']

  before(:context) do
    hiera('docker::runs': instances(exits: {}, twin: { image: 'exits' }, unhealthy: {}, unstartable: {}, late: {}),
          'docker_image_digest::images': { registry['unhealthy'] => { health_timeout: '8s' } })
    [*bad.keys, 'late'].each { |name| release(name, '1') }
    step(awaiting: containers)

    bad.each { |name, settings| release(name, '2', **settings) }
    @failing = step
    @survivors = versions_running_in(*containers)
    @tags = bad.keys.map { |name| engine.version_of(registry[name]) }
    @later = Array.new(Acceptance::ALL ? 3 : 1) { step }

    bad.each_key { |name| release(name, '3') }
    release('unstartable', '3', Cmd: crash)
    release('late', '2', Cmd: ['/busybox', 'sh', '-c', '/busybox sleep 5; echo late output; exit 3'])
    @fixed = step('--debug')

    Lab.await('the crash loop') { host.run('docker-digest', 'check', '--offline').stdout.include?('late (down)') }
    @probation = step
  end

  it 'fails the run, and reports the cause and the outcome for each image' do
    expect(@failing.run.resources(:failed)).to match_array(bad.keys.map { |name| image(name) })
    expect(@failing.run.logged('err', registry['exits'])).to match(/status 3.*rolled back.*quarantined/)
    expect(@failing.run.logged('err', registry['unhealthy'])).to match(/healthy within 8s.*rolled back.*quarantined/)
    expect(@failing.run.logged('err', registry['unstartable'])).to match(/did not get.*rolled back.*quarantined/)
  end

  it 'keeps the old content running and tagged' do
    expect(@survivors + @tags).to all(eq('1'))
  end

  it 'does not restart the second instance of an image that failed in the first' do
    expect(@failing.units & %w[docker-exits docker-twin]).to have_attributes(size: 1)
  end

  it "shows the container's last lines under --debug only" do
    expect(@failing.run.output).not_to include('last output')
    expect(@fixed.run.logged('debug', registry['unstartable'])).to include('last output')
  end

  it 'changes nothing in later runs, and warns of the quarantine' do
    expect(@later).to all(be_quiet)
    expect(@later.last.run.logged('warning', registry['exits'])).to include('quarantined')
  end

  it 'rolls back an image that crashes after the gate, in the next run' do
    expect(@fixed.run.outcome(image('late'))).to eq(:changed)
    expect(@probation.run.logged('err', registry['late'])).to match(/probation.*rolled back.*quarantined/)
    expect(versions_running_in('late')).to eq(%w[1])
    expect(host.run('docker-digest', 'history').stdout).to include('late output')
  end

  it 'deploys the next good push' do
    expect(versions_running_in('exits', 'twin', 'unhealthy', 'unstartable')).to eq(%w[3 3 3 1])
  end
end
