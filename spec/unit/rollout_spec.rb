# frozen_string_literal: true

require_relative '../support/puppet_run'

RSpec.describe 'a staged rollout in the class', :compiler do
  include_context 'with Puppet'

  let(:images) { images_in(compile(PuppetRun::WITHOUT_AGENT)) }

  def stage(given, rollout = { 'canaries' => 'facts.role = "canary"', 'soak' => 600 })
    hiera('docker_image_digest::images' => given, 'docker_image_digest::rollout' => rollout)
  end

  it 'asks once for all images that follow a tag, each with its own options' do
    stage({ 'a' => { 'containers' => ['web'] }, 'b' => { 'rollout' => { 'quorum' => 2 } },
            'c' => { 'rollout' => false }, 'd' => { 'ensure' => 'present' } })
    agent.on('stage', reply: { images: [{ ensure: ScriptedAgent::NEW }, { ensure: 'latest', soak: '10m' }],
                               warnings: ['too few canaries'] })

    expect(images).to eq('a' => { containers: ['web'], ensure: ScriptedAgent::NEW },
                         'b' => { ensure: 'latest', soak: '10m' }, 'c' => {}, 'd' => { ensure: 'present' })
    expect(agent.requests('stage').map { |request| request['images'] })
      .to match([[include('image' => 'a', 'soak' => '600s'), include('image' => 'b', 'quorum' => 2)]])
    expect(logs(:warning)).to eq(['Staged rollout: too few canaries'])
  end

  it "changes nothing if the compiler's agent is unavailable" do
    stage({ 'a' => {} })
    agent.uninstall

    expect(images).to eq('a' => { ensure: 'present', staged: true, noop: true })
    expect(logs(:warning)).to match([include('no image is updated')])
  end

  it 'stages the image of an entry, and not its title' do
    stage({ 'Web front end' => { 'image' => 'nginx:1.27' } })
    agent.on('stage', reply: { images: [{ ensure: ScriptedAgent::NEW }], warnings: [] })

    expect(images).to eq('Web front end' => { ensure: ScriptedAgent::NEW })
    expect(agent.requests('stage').first['images']).to match([include('image' => 'nginx:1.27')])
  end

  it 'reads the socket from settings that begin with a byte order mark' do
    ENV.delete('DOCKER_DIGEST_SOCKET')
    File.binwrite("#{directory}/config.yaml", "\uFEFFsocket: #{directory}/é.sock\n")

    expect(PuppetX::DockerDigest::Settings.socket).to eq("#{directory}/é.sock")
  end

  it 'names a mistyped option' do
    stage({ 'a' => {} }, { 'canaries' => 'q', 'sokk' => '1h' })

    expect { images }.to raise_error(/unrecognized key 'sokk'/)
  end

  it 'needs no agent if there is no rollout' do
    stage({ 'a' => {} }, {})

    expect(images).to eq('a' => {})
    expect(agent.starts).to eq(0)
  end
end
