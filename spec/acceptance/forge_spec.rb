# frozen_string_literal: true

require_relative 'support/acceptance'

Acceptance.describe 'The Forge tarball' do
  it 'installs with `puppet module install`, and pulls an image' do
    name, version = JSON.parse(File.read("#{Lab::CHECKOUT}/metadata.json")).values_at('name', 'version')
    tarball = "#{Lab::CHECKOUT}/puppet-module/target/#{name}-#{version}.tar.gz"
    raise "#{tarball} is missing. `scripts/test acceptance` packs it." unless File.exist?(tarball)

    File.delete(host.path('modules/docker_image_digest'))
    install = host.puppet('module', 'install', '--ignore-dependencies', '--target-dir', host.path('modules'), tarball)
    expect(install).to have_attributes(status: 0)

    registry.push('app', '1')
    run = host.apply("class { 'docker_image_digest': images => { '#{registry['app']}' => {} } }")
    expect(run).to have_attributes(status: 2)
    expect(engine.version_of(registry['app'])).to eq('1')
  end
end
