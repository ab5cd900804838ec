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

  before(:context) do
    pin = release('pinned', '1').digest
    %w[web db frozen labelled].each { |name| release(name, '1') }
    manifest = project('shop', { web: registry['web:latest'], db: registry['db:latest'] }, '') +
               project('pinned', { app: "#{registry['pinned:latest']}@#{pin}" }) +
               project('frozen', { app: registry['frozen:latest'] }, 'containers => []') +
               project('labelled', { app: registry['labelled:latest'] }, labels: ['docker-digest.enable=false'])
    File.write(Lab::Host::SETTINGS, "settle: 1s\n")
    @runs = []
    @starts = []
    apply = -> { @starts << engine.starts_during { @runs << host.apply(manifest) } }

    2.times { apply.call }
    %w[web pinned labelled].each { |name| release(name, '2') }
    release('frozen', '2', Cmd: %w[/busybox false])
    2.times { apply.call }
    @changes = @runs.drop(1).map { |run| run.resources(:changed) }
  end

  it 'settles, and leaves docker_compose nothing to do after an update' do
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
