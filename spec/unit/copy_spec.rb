# frozen_string_literal: true

require_relative '../support/puppet_run'

RSpec.describe 'the type docker_image_copy' do
  include_context 'with Puppet'

  let(:subscribed) { "docker_image_copy { 'r.example/b': source => 'a' } ~> subscriber { 'web': }" }

  def copies(operation = 'plan_copy')
    agent.requests(operation).map { |request| request['copy'] }
  end

  def outdated
    agent.on('plan_copy', reply: { verdict: 'change', message: 'would copy it', local_digest: ScriptedAgent::OLD })
    agent.on('apply_copy', reply: { verdict: 'change', message: 'copied it' })
  end

  before { agent.on('plan_copy', reply: { verdict: 'in_sync', local_digest: ScriptedAgent::OLD }) }

  it 'reports nothing for a current copy, and shares one child with the images' do
    report = apply("docker_image_digest { 'app': } -> #{subscribed} -> docker_image_digest { 'db': }")

    expect([report.exit_status, logs(:notice, :warning, :err)]).to eq([0, []])
    expect(agent.operations).to eq(%w[hello prefetch plan plan_copy plan])
    expect(copies).to eq([{ 'source' => 'a', 'target' => 'r.example/b:latest' }])
    expect(agent.survivors).to be_empty
  end

  it "reports a copy with the agent's message, and refreshes once" do
    outdated
    report = apply(subscribed)

    expect(report.resource_statuses['Docker_image_copy[r.example/b]'].events)
      .to contain_exactly(having_attributes(message: 'copied it', previous_value: ScriptedAgent::OLD))
    expect(report.metrics['resources']['restarted']).to eq(1)
  end

  it 'reports under noop what it would copy, or check once there is an agent' do
    outdated
    apply(subscribed, noop: true)
    expect([logs(:notice), copies('apply_copy')]).to match([include(/would copy it/), []])

    agent.uninstall
    expect(apply(subscribed, noop: true).exit_status).to eq(0)
    expect(logs(:notice)).to include(%r{would check r.example/b:latest once the agent can run})
  end

  it "gives each side's password to the agent and to no log or report, even if the agent prints it" do
    outdated
    agent.on('apply_copy', echo: true, exit: 1)
    report = apply(<<~PUPPET)
      docker_image_copy { 'b': source => 'a', source_username => 'r', source_password => Sensitive('hunter1'),
                               target_username => Sensitive('w'), target_password => Deferred('join', [['hun', 'ter2']]) }
    PUPPET

    expect(copies).to match([include('source_password' => 'hunter1', 'target_password' => 'hunter2')])
    expect([logs(:warning), logs(:err)]).to match([[], include(/"target_password":"\[redacted\]"/)])
    expect(logs.join + report.to_yaml).not_to include('hunter')
  end

  it 'runs after the copy to its source, and before the image of its target' do
    apply(<<~PUPPET)
      docker_image_digest { 'c': }
      docker_image_copy { 'c:latest': source => 'docker.io/b'; 'b': source => 'a' }
    PUPPET

    expect(agent.operations).to eq(%w[hello plan_copy plan_copy prefetch plan])
    expect(copies.map { |copy| copy['source'] }).to eq(%w[a docker.io/b])
  end

  it 'refuses to be absent' do
    expect { apply("docker_image_copy { 'b': source => 'a', ensure => absent }") }
      .to raise_error(/Valid values are latest/)
  end

  describe 'from the class' do
    let(:catalog) { compile(PuppetRun::WITHOUT_AGENT) }
    let(:list) { catalog.resource('File[/etc/docker-digest/puppet-copies.json]') }

    def declare(*levels)
      hiera(*levels.map { |entries| { 'docker_image_digest::copies' => entries } })
    end

    it 'is merged deeply across Hiera and across spellings' do
      declare({ 'b' => { 'platform' => 'linux/arm64' }, 'b:latest' => { 'source' => 'a:2' } },
              { 'b' => { 'source' => 'a' } })

      expect(catalog.resource('Docker_image_copy[b]').parameters).to include(source: 'a:2', platform: 'linux/arm64')
      expect(JSON.parse(list[:content])).to eq(
        'version' => 1,
        'copies' => [{ 'target' => 'docker.io/library/b:latest', 'source' => 'a:2', 'platform' => 'linux/arm64' }]
      )
    end

    it 'is listed for the resident agent only if the entry needs nothing from Puppet, or has between_runs' do
      login = { 'target_username' => 'w', 'target_password' => 'hunter2' }
      entries = { 'plain' => {}, 'off' => { 'between_runs' => false }, 'login' => login,
                  'gated' => { 'schedule' => 'daily' }, 'told' => login.merge('between_runs' => true),
                  'noop' => { 'noop' => true, 'between_runs' => true } }
      declare(entries.to_h { |name, attributes| [name, attributes.merge('source' => "from/#{name}")] })

      expect(list[:content].scan(%r{from/(\w+)}).flatten).to eq(%w[plain told])
      expect(list[:content]).not_to include('hunter2')
    end

    it 'is no longer listed once the last entry is removed' do
      expect(list[:ensure]).to eq('absent')
    end
  end
end
