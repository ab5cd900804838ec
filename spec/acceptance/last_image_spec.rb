# frozen_string_literal: true

require_relative 'support/acceptance'

Acceptance.describe 'The last image leaving the catalog', pairs: [Acceptance::NEWEST] do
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

  it "makes the agent forget the image's attributes, but not under noop or for `--execute`" do
    expect(@one_liner.status).to eq(0)
    expect([@after_noop, @after_run]).to eq(%w[declared new_content])
  end

  it 'changes and deletes nothing' do
    expect(@emptied.status).to eq(0)
    expect(engine.version_of(registry['app'])).to eq('1')
  end

  it 'starts no agent in later runs' do
    expect(@later_starts).to be_empty
  end
end
