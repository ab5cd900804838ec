# frozen_string_literal: true

require_relative '../support/manual'
require_relative '../support/puppet_run'

RSpec.describe "the manual's examples" do
  include_context 'with Puppet'

  let(:manual) { Manual.new(:itself.to_proc) }

  before do
    agent.on('resolve', reply: { images: [{ digest: ScriptedAgent::NEW }] })
    agent.on('newest', reply: { tag: '16.15' })
    agent.on('stage', exit: 1)
  end

  it 'has manifests that compile' do
    hiera('docker::manage_package' => false, 'docker_image_digest::manage_agent' => false)

    expect(manual.manifests.map { |manifest| compile(manifest).resources.map(&:type) })
      .to be_any.and all(include(/\ADocker(_image_|::Image)/))
  end

  it 'has Hiera data that compiles' do
    catalogs = manual.hiera_data.map do |example|
      hiera(YAML.safe_load(example.text), { 'docker::run_instance::instance' => {} })
      compile("#{PuppetRun::DOCKER} include docker::run_instance #{PuppetRun::WITHOUT_AGENT}")
    end

    expect(catalogs.flat_map { |catalog| images_in(catalog).keys }).to include('nginx:1.27')
  end
end
