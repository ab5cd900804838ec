# frozen_string_literal: true

require_relative 'support/acceptance'

Acceptance.describe 'Beside docker_compose', pairs: [Acceptance::NEWEST] do
  def project(name, images, attributes = "containers => '*'", labels: [])
    services = images.transform_values { |image| { image: image, labels: labels } }
    host.write("#{name}.yaml", JSON.generate(services: services))
    <<~PUPPET
      docker_compose { '#{name}': ensure => present, compose_files => ['#{host.path("#{name}.yaml")}'] }
      docker_image_digest { #{images.values}: #{attributes} }
    PUPPET
  end

  # A project whose services pull at each `up`. Only the image of `held` is managed.
  def pulling_project(services, min_age)
    services = services.to_h { |name| [name, { image: registry["#{name}:latest"], pull_policy: 'always' }] }
    host.write('pulling.yaml', JSON.generate(services: services))
    <<~PUPPET
      docker_compose { 'pulling': ensure => present, compose_files => ['#{host.path('pulling.yaml')}'] }
      #{declare('held', "min_age => '#{min_age}'")}
    PUPPET
  end

  before(:context) do
    pin = release('pinned', '1').digest
    %w[web db frozen labelled held unmanaged added].each { |name| release(name, '1') }
    manifest = project('shop', { web: registry['web:latest'], db: registry['db:latest'] }, '') +
               project('pinned', { app: "#{registry['pinned:latest']}@#{pin}" }) +
               project('frozen', { app: registry['frozen:latest'] }, 'containers => []') +
               project('labelled', { app: registry['labelled:latest'] }, labels: ['docker-digest.enable=false'])
    File.write(Lab::Host::SETTINGS, "settle: 1s\n")
    @runs = []
    @starts = []
    @pulling = []
    apply = lambda do |services, min_age|
      starts = engine.starts_during { @runs << host.apply(manifest + pulling_project(services, min_age)) }
      @starts << starts.grep_v(/\Apulling-/)
      @pulling << versions_running_in('pulling-held-1', 'pulling-unmanaged-1')
    end

    2.times { apply.call(%w[held unmanaged], '1h') }
    %w[web pinned labelled held unmanaged].each { |name| release(name, '2') }
    release('frozen', '2', Cmd: %w[/busybox false])
    %w[1h 0s].each { |min_age| apply.call(%w[held unmanaged added], min_age) }
    @changes = @runs.drop(1).map { |run| run.resources(:changed) - ['Docker_compose[pulling]', image('held')] }
  end

  it 'keeps `pull_policy: always` from deploying held content, but not from pulling other images' do
    expect(@pulling[2]).to eq(%w[1 2]), @runs[2].inspect
  end

  it 'updates that service itself once the hold has ended' do
    expect(@pulling[3]).to eq(%w[2 2]), @runs[3].inspect
    expect(@runs[3].outcome('Docker_compose[pulling]')).to eq(:unchanged)
  end

  it 'leaves docker_compose nothing to do, also after an update' do
    expect(@changes.map { |each| each - ['Docker_compose[pinned]'] }).to eq([[], [image('web:latest')], []])
  end

  it 'touches only the service whose image changed' do
    expect(@starts).to eq([%w[frozen-app-1 labelled-app-1 pinned-app-1 shop-db-1 shop-web-1], [], %w[shop-web-1], []])
    expect(versions_running_in('shop-web-1', 'shop-db-1', 'pinned-app-1')).to eq(%w[2 1 1])
  end

  { 'frozen' => '`containers => []`', 'labelled' => 'its label `docker-digest.enable=false`' }.each do |name, cause|
    it "keeps the tag of a project that must not restart, and warns of #{cause}" do
      expect([engine.version_of(registry[name]), engine.version_running_in("#{name}-app-1")]).to eq(%w[1 1])
      expect(@runs.last.logged('warning', registry[name]))
        .to include("Docker_compose[#{name}] would restart #{name}-app-1, against #{cause};")
    end
  end

  it 'sees docker_compose report a change in each run of a pinned file, as the manual warns' do
    expect(@changes).to all(include('Docker_compose[pinned]'))
  end
end
