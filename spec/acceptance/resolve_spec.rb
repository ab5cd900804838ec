# frozen_string_literal: true

require_relative 'support/acceptance'

Acceptance.describe 'docker_image_digest::resolve in puppet apply', pairs: [Acceptance::OLDEST] do
  before(:context) do
    manifest = declare('app', "ensure => docker_image_digest::resolve('#{registry['app']}')")
    @pushed = registry.push('app', '1')
    @starts = host.agent_starts_during { @first = host.apply(manifest) }
    @requests = registry.requests_during { @second = host.apply(manifest) }
    @pinned = registry.push('app', '2').digest
    host.apply(declare('app', "ensure => '#{@pinned}'"))
    registry.stop
    @outage = host.apply(<<~PUPPET)
      #{manifest}
      notice(docker_image_digest::resolve(['#{registry['other']}']) |$why| { 'fallback' })
    PUPPET
    @unknown = host.puppet('apply', '--execute', "docker_image_digest::resolve('#{registry['other']}')")
  end

  it 'deploys the digest, with one agent for the function and the type' do
    expect(@first.events(image('app'))).to match([include(@pushed.digest[0, 19])])
    expect(@starts.size).to be <= 2
  end

  it 'then costs one HEAD' do
    expect(@second.status).to eq(0)
    expect(@requests.map(&:to_s)).to eq(['HEAD /v2/app/manifests/latest'])
  end

  it "keeps the node's digest in an outage, and returns the block's value if no digest is cached" do
    expect(@outage).to have_attributes(status: 0, output: include("node's pinned digest #{@pinned}", '=> fallback'))
  end

  it 'fails the compile if no digest is cached and there is no block' do
    expect(@unknown).to have_attributes(status: 1, output: include("no digest of #{registry['other']}:latest is known"))
  end
end
