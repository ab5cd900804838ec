# frozen_string_literal: true

require_relative 'support/expired_canary'
require_relative 'support/fleet'

# One scenario, because the servers take a minute to start.
RSpec.describe 'A fleet on Puppet Server, PuppetDB and PostgreSQL' do
  include ExpiredCanary
  include Fleet

  manual = File.read("#{Lab::CHECKOUT}/docs/fleet.md", encoding: 'UTF-8')

  before(:context) do
    open_site
    @tool = registry.push('tool', '1')
    release('1')
    nodes.except('newcomer').each_value do |node|
      node.engine.docker('run', '--detach', '--network', 'none', '--name', 'web', registry['app'])
      # On a busy machine, a first fact with no stored result runs out of time, and the node gets no digest.
      node.run('docker-digest', 'check')
    end
    site.await
    @first = round('canary', 'web1', 'web2')

    @second_push = release('2')
    @on_canary = canary_round
    canary_round
    @soaking_requests = registry.requests_during { @soaking = round('web1', 'web2') }

    await_soak
    canary_round
    release('3')
    @moved_on = canary_round
    @promoted = round('web1', 'web2', 'newcomer')

    @bad_push = release('4', %w[/busybox false])
    @bad = canary_round
    await_soak
    @held = canary_round
    without_registry { @no_registry = round('canary', 'web1') }
    @past_bad = round('web1')

    reported_round('canary', 'web1')
    @report = JSON.parse(fleet(registry['app'], '--json'))
    @table = fleet
    @answers = manual.scan(/^```pql\n(.*?)^```/m).flatten.map do |query|
      site.query(query.gsub('docker.io/library/nginx:1.27', "#{registry['app']}:latest"))
    rescue Lab::Error => e
      e
    end

    expire_a_canary
    @while_expired = stages_beside_the_expired_canary
    deactivate_the_expired_canary
    @once_deactivated = stages_beside_the_expired_canary

    site.stop(['puppetdb'])
    sleep 1
    @no_puppetdb = round('canary', 'web1', 'web2')
  end

  after(:context) { close_site }

  it 'restarts nothing when the rollout is first set up' do
    expect(@first).to have_attributes(restarted: [], versions: { 'canary' => '1', 'web1' => '1', 'web2' => '1' })
  end

  it 'gives every node the digest that the compiler resolved' do
    expect(nodes.values.map { |node| node.engine.images.join("\n") }).to all(include(@tool.digest))
  end

  it 'sends a good push to the canary at once' do
    expect(@on_canary).to have_attributes(restarted: ['canary'], versions: { 'canary' => '2' })
  end

  it 'keeps the other nodes unchanged during the soak' do
    expect(@soaking).to have_attributes(restarted: [], versions: { 'web1' => '1', 'web2' => '1' })
    expect(@soaking.runs.values).to all(have_attributes(status: 0))
  end

  it 'sends no registry request for a node that has its digests' do
    expect(@soaking_requests.map(&:to_s).uniq).to eq(['HEAD /v2/tool/manifests/latest'])
    expect(@soaking_requests.size).to be <= 2
  end

  it 'then gives the other nodes and a new node the soaked digest, although the tag has moved' do
    expect(@moved_on.versions).to eq('canary' => '3')
    expect(@promoted.versions).to eq('web1' => '2', 'web2' => '2', 'newcomer' => '2')
    expect(@promoted.restarted).to eq(%w[web1 web2])
    expect(@promoted.runs.values).to all(have_attributes(output: include(@second_push.digest[0, 19])))
  end

  it 'rolls a bad push back on the canary' do
    expect(@bad.runs['canary']).to have_attributes(status: 4, output: include('rolled back'))
    expect(@held).to have_attributes(restarted: [], versions: { 'canary' => '3' })
  end

  it 'skips the bad push, and promotes the good push before it' do
    expect(@past_bad.versions).to eq('web1' => '3')
  end

  it "counts an expired canary's quarantine until the node is deactivated" do
    expect(@while_expired).to eq([ExpiredCanary::RUNNING] * 3)
    expect(@once_deactivated).to eq([ExpiredCanary::DISPUTED] * 3)
  end

  it 'restarts nothing while the registry is down, and compiles with the last known digest' do
    expect(@no_registry.restarted).to be_empty
    expect(@no_registry.runs.values).to all(have_attributes(status: 0))
    expect(File.read(site.log('puppetserver'))).to include("using the last known digest of #{registry['tool']}")
  end

  it 'changes nothing while PuppetDB is down, not even a node that is due' do
    expect(@no_puppetdb).to have_attributes(restarted: [], versions: { 'canary' => '3', 'web1' => '3', 'web2' => '2' })
    expect(@no_puppetdb.runs.values).to all(have_attributes(status: 0))
    expect(File.read(site.log('puppetserver'))).to include('no image is updated: could not query PuppetDB')
  end

  it 'shows which digests run where, and which nodes are behind or held' do
    image = @report['images'].first
    expect(image['digests']).to include(include('digest' => @bad_push.digest, 'quarantined_by' => ['canary']))
    expect(image['held']).to eq([{ 'reason' => 'quarantined', 'certnames' => ['canary'] }])
    expect(image['behind'].flat_map { |group| group['certnames'] }).to include('web2')
    expect(@table).to match(/app:latest +held +quarantined +1 +canary/)
  end

  it "answers the manual's queries" do
    expect(@answers).to have_attributes(size: be > 3).and all(be_an(Array))
    expect(@answers.first(3)).to all(be_any)
  end

  it 'lets the user puppet resolve, and nothing else' do
    expect(ask_as_puppet(Fleet::RESOLVER, op: 'resolve', images: [registry['tool']])).to include(@tool.digest)
    expect(ask_as_puppet(Fleet::RESOLVER, op: 'apply', resource: { image: 'tool' })).to include('only resolves')
    expect(ask_as_puppet('/run/docker-digest/agent.sock', op: 'status')).to include('Permission denied')
  end
end
