# frozen_string_literal: true

require_relative 'support/acceptance'

Acceptance.describe 'Beside docker_compose' do
  before(:context) do
    pin = release('pinned', '1').digest
    %w[web db].each { |name| release(name, '1') }
    pinned = "#{registry['pinned:latest']}@#{pin}"
    images = { web: registry['web:latest'], db: registry['db:latest'], pinned: pinned }
    host.write('compose.yaml', JSON.generate(services: images.transform_values { |name| { image: name } }))
    manifest = <<~PUPPET
      docker_compose { 'shop': ensure => present, compose_files => ['#{host.path('compose.yaml')}'] }
      docker_image_digest { #{images.values}: containers => '*' }
    PUPPET
    @runs = []
    @starts = []
    apply = -> { @starts << engine.starts_during { @runs << host.apply(manifest) } }

    2.times { apply.call }
    %w[web pinned].each { |name| release(name, '2') }
    2.times { apply.call }
  end

  it 'settles, with a pinned image in the file, before and after a push' do
    expect(@runs).to match([2, 0, 2, 0].map { |status| have_attributes(status: status) })
  end

  it 'touches only the service whose image changed' do
    expect(@starts).to eq([%w[shop-db-1 shop-pinned-1 shop-web-1], [], %w[shop-web-1], []])
    expect(versions_running_in('shop-web-1', 'shop-db-1', 'shop-pinned-1')).to eq(%w[2 1 1])
  end

  it 'leaves docker_compose nothing to do after an update' do
    expect(@runs[2].resources(:changed)).to eq([image('web:latest')])
  end
end
