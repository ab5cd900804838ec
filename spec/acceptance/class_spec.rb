# frozen_string_literal: true

require_relative 'support/acceptance'

# By default, the install specs and the unit specs cover this.
Acceptance.describe_with_all 'The class with Hiera data' do
  def hiera(level, images, settings)
    data = { 'docker_image_digest::images' => images, 'docker_image_digest::settings' => settings }
    host.write("puppet/data/#{level}.yaml", YAML.dump(data))
  end

  before(:context) do
    %w[web db].each { |name| registry.push(name, '1') }
    hierarchy = [{ 'name' => 'levels', 'paths' => %w[node.yaml common.yaml] }]
    host.write('puppet/hiera.yaml', YAML.dump('version' => 5, 'hierarchy' => hierarchy))
    hiera('common', { registry['web'] => { 'local_tags' => ['web:live'] }, registry['db'] => {} },
          { 'timeout' => '20s' })
    hiera('node',
          { registry['web'] => { 'on_error' => 'fail' }, registry['db:latest'] => { 'local_tags' => ['db:live'] } },
          { 'allow-insecure-registry' => [registry.address] })

    @runs = Array.new(2) { host.apply('include docker_image_digest') }
    @settings = YAML.safe_load(File.read(Lab::Host::SETTINGS))

    File.write(Lab::Host::SETTINGS, "\uFEFFtimeuot: 20s\r\n")
    @mistyped = host.apply(declare('web'))
  end

  it 'pulls the images, and changes nothing in the next run' do
    expect(@runs).to match([have_attributes(status: 2), have_attributes(status: 0)])
  end

  it 'merges the levels and the spellings of an image' do
    expect(%w[web:live db:live].map { |tag| engine.version_of(tag) }).to all(eq('1'))
  end

  it 'writes the merged settings' do
    expect(@settings).to eq('timeout' => '20s', 'allow-insecure-registry' => [registry.address])
  end

  it 'names the correction for a mistyped setting, in a file with a BOM and CRLF' do
    expect(@mistyped.logged('err', registry['web'])).to include('timeuot', 'timeout')
  end
end
