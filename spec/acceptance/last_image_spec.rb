# frozen_string_literal: true

require_relative 'support/acceptance'

Acceptance.describe 'The last image leaving the catalog', pairs: [Acceptance::CLASSIC_ON_8] do
  def reason
    JSON.parse(host.run('docker-digest', 'check', registry['app'], '--json').stdout).dig('images', 0, 'reason')
  end

  before(:context) do
    push_and_pull('app', '1')
    host.apply(declare('app', 'ensure => present'))
    registry.push('app', '2')
    host.apply('', '--noop')
    @one_liner = host.puppet('apply', '--execute', 'notice(1)')
    @after_noop = reason
    @emptied = host.apply('')
    @after_run = reason
    @later_starts = host.agent_starts_during { host.apply('') }
  end

  it "ends Puppet's say over it, but not under noop or for a one-liner" do
    expect(@one_liner.status).to eq(0)
    expect([@after_noop, @after_run]).to eq(%w[declared new_content])
  end

  it 'changes and deletes nothing' do
    expect(@emptied.status).to eq(0)
    expect(engine.version_of(registry['app'])).to eq('1')
  end

  it 'costs later runs no agent' do
    expect(@later_starts).to be_empty
  end
end
