# frozen_string_literal: true

require_relative '../support/puppet_run'

RSpec.describe 'the type docker_image_digest' do
  include_context 'with Puppet'

  let(:subscribed) { "docker_image_digest { 'nginx': } ~> subscriber { 'web': }" }

  def status(report, title = 'nginx')
    report.resource_statuses.fetch("Docker_image_digest[#{title}]")
  end

  def refreshes(report)
    report.metrics['resources']['restarted']
  end

  it 'reports nothing for images that are current, from one child that it then stops' do
    report = apply("docker_image_digest { ['nginx', 'redis:7']: }")

    expect([report.exit_status, logs(:notice, :warning, :err)]).to eq([0, []])
    expect(agent.operations).to eq(%w[hello prefetch plan plan])
    expect(agent.requests('prefetch').first['resources']).to eq(agent.planned)
    expect(agent.survivors).to be_empty
  end

  it 'fails each resource with one message that asks for an upgrade if the agent is older than the module' do
    agent.support_only_protocol1
    apply("docker_image_digest { ['nginx', 'redis:7']: }")

    expect(logs(:warning, :err)).to match([/0\.1\.0 does not support protocol 2; upgrade the agent/] * 2)
    expect(agent.operations.uniq).to eq(['hello'])
  end

  it 'sends only what the resource sets' do
    apply(<<~PUPPET)
      docker_image_digest { 'nginx': ;
        'web': image => 'app:1', ensure => present, local_tags => 'web:current', platform => 'linux/arm64',
               username => 'ci', password => 1234, on_error => 'fail', noop => true }
    PUPPET

    expect(agent.planned).to eq(
      [{ 'image' => 'docker.io/library/nginx:latest', 'ensure' => 'latest', 'noop' => false },
       { 'image' => 'docker.io/library/app:1', 'ensure' => 'present', 'local_tags' => ['web:current'], 'noop' => true,
         'platform' => 'linux/arm64', 'username' => 'ci', 'password' => '1234', 'on_error' => 'fail' }]
    )
  end

  it 'sends what to restart, and when, in the types of the protocol' do
    apply(<<~PUPPET)
      docker_image_digest { 'a': containers => 'web', services => ['x', Deferred('downcase', ['Y'])], unit_prefix => '',
                                 min_age => 7200, splay => '1h', health_timeout => '90', window => 'Sun 02:00-04:00',
                                 rollback => false;
                            'b': containers => ['web', '*'], rollback => 'true' }
    PUPPET

    expect(agent.planned).to match(
      [include('containers' => ['web'], 'services' => %w[x y], 'unit_prefix' => '', 'min_age' => '7200s',
               'splay' => '1h', 'health_timeout' => '90s', 'window' => 'Sun 02:00-04:00', 'rollback' => false),
       include('containers' => ['web', '*'], 'rollback' => true)]
    )
  end

  it "reports a change with the agent's message, refreshes once, and does not count it as corrective" do
    apply(subscribed)
    agent.changes('would pull')
    agent.on('apply', reply: { verdict: 'change', message: 'a → b (new content)' })
    report = apply(subscribed)

    expect(status(report).events).to contain_exactly(
      having_attributes(message: 'a → b (new content)', previous_value: ScriptedAgent::OLD, corrective_change: false)
    )
    expect([report.exit_status, refreshes(report)]).to eq([2, 1])
  end

  it 'reports under noop what would change, and applies nothing' do
    agent.changes
    report = apply(subscribed, noop: true)

    expect(status(report).events.map(&:message)).to match([/old → new \(noop\)/])
    expect(agent.operations).not_to include('apply')
    expect(agent.planned).to match([include('noop' => true)])
    expect(agent.requests('prefetch').first).not_to include('catalog')
  end

  it 'lets noop => false override --noop' do
    agent.changes
    apply("docker_image_digest { 'nginx': noop => false }", noop: true)

    expect(agent.requests('apply')).to match([include('resource' => include('noop' => false))])
  end

  it 'logs each warning once and details at debug level, and lets dependants run' do
    reply = { verdict: 'change', message: 'tagged', warnings: ['registry down'], details: ['tried twice'] }
    %w[plan apply].each { |op| agent.on(op, reply: reply, stderr: "a log line\n") }

    expect(refreshes(apply(subscribed))).to eq(1)
    expect(logs(:warning)).to eq(['registry down'])
    expect(logs(:debug)).to include('tried twice', 'docker-digest: a log line')
  end

  it 'fails the run for a workload that is down, and still applies what depends on the image' do
    agent.on('plan', reply: { verdict: 'in_sync', failure_after_run: 'web is down' })
    report = apply("docker_image_digest { 'nginx': } -> notify { 'the fix': }")

    expect([report.exit_status, status(report).failed]).to eq([6, true])
    expect(logs(:err)).to eq(['web is down'])
    expect(logs(:notice)).to include('the fix')
  end

  { 'in_sync' => [0, 0], 'change' => [2, 1] }.each do |verdict, expected|
    it "applies a tentative change once, and reports #{verdict} as the agent does" do
      agent.on('plan', reply: { verdict: 'change', tentative: true })
      agent.on('apply', reply: { verdict: verdict })
      report = apply(subscribed)

      expect([report.exit_status, refreshes(report)]).to eq(expected)
      expect(agent.requests('apply').size).to eq(1)
    end
  end

  it 'fails, and refreshes nothing, if the change fails' do
    agent.changes
    agent.on('apply', reply: { verdict: 'fail', message: 'a blob is gone' })
    report = apply(subscribed)

    expect([report.exit_status, refreshes(report)]).to eq([4, 0])
    expect(status(report).events.map(&:message)).to match([/to 'latest' failed: a blob is gone\z/])
  end

  {
    'a failure' => [{ reply: { verdict: 'fail', message: 'did you mean nginx?' } }, /did you mean nginx/],
    'a crash' => [{ stderr: 'boom', exit: 1 }, /exited with status 1 before it answered: boom/],
    'an unknown verdict' => [{ reply: { verdict: 'maybe' } }, /unknown verdict "maybe"/]
  }.each do |what, (step, message)|
    it "passes a mistyped reference on, and confines #{what} to it" do
      agent.changes
      agent.on('prefetch', reply: { error: { kind: 'config', message: 'no' } })
      agent.on('plan  Nginx', **step)
      report = apply("docker_image_digest { [' Nginx', 'nginx']: }")

      expect([report.exit_status, status(report).changed]).to eq([6, true])
      expect(logs(:err)).to match([message])
    end
  end

  it 'fails only the resource whose value has the wrong type' do
    report = apply("docker_image_digest { 'app': platform => ['a', 'b']; 'db': rollback => 'never'; 'nginx': }")

    expect(logs(:err)).to match([/platform takes a single value/, /rollback must be true or false, not 'never'/])
    expect(agent.requests('prefetch').first.values_at('resources', 'catalog').map(&:size)).to eq([1, 3])
    expect(status(report).failed).to be(false)
  end

  it 'refuses two spellings of one reference' do
    expect { apply("docker_image_digest { ['nginx', 'index.docker.io/library/nginx:latest']: }") }
      .to raise_error(/already declared/)
  end

  context 'without the agent' do
    before { agent.uninstall }

    it 'fails with the remedy' do
      expect([apply(subscribed).exit_status, logs(:err)]).to match([4, [/not on PATH.*install the agent/]])
    end

    it 'reports under noop what it would check' do
      expect(apply(subscribed, noop: true).exit_status).to eq(0)
      expect(logs(:notice)).to include(%r{would check docker.io/library/nginx:latest once the agent can run})
    end

    it 'uses an agent that the same run installs, in any manifest order' do
      File.write("#{directory}/download", agent.launcher)
      report = apply(<<~PUPPET)
        #{subscribed}
        file { '#{agent.command}': content => file('#{directory}/download'), mode => '755' }
      PUPPET

      expect([status(report).failed, agent.planned.size]).to eq([false, 1])
    end
  end

  describe 'a password' do
    deferred = "Deferred('join', [['hun', 'ter\"2é']])"
    {
      'Sensitive' => ["Sensitive('hunter\"2é')", true, 2],
      'Deferred and resolved early' => [deferred, false, 2],
      'Deferred and resolved late' => [deferred, true, 1],
      'Deferred, late, to a Sensitive' => ["Deferred('new', [Sensitive, 'hunter\"2é'])", true, 1],
      'a Sensitive around a late Deferred' => ["Sensitive(#{deferred})", true, 1]
    }.each do |kind, (expression, late, prefetched)|
      it "that is #{kind} reaches the agent and no log or report, even if the agent prints it" do
        agent.changes
        agent.on('apply', echo: true, exit: 1)
        report = apply("docker_image_digest { 'nginx': username => 'ci', password => #{expression}; 'app': }",
                       late: late)

        expect(agent.planned.first['password']).to eq('hunter"2é')
        expect(agent.requests('prefetch').first.values_at('resources', 'catalog').map(&:size)).to eq([prefetched, 2])
        expect([logs(:warning), logs(:err)]).to match([[], include(/"password":"\[redacted\]"/)])
        expect(logs.join + report.to_yaml).not_to include('hunter')
      end
    end
  end
end
