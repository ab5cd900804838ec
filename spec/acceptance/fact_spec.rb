# frozen_string_literal: true

require_relative 'support/acceptance'

Acceptance.describe 'The fact docker_image_digests', pairs: Acceptance.by_default(Acceptance::NEWEST) do
  before(:context) do
    @old = %w[current outdated stale].to_h { |name| [name, push_and_pull(name, '1')] }
    @old.each_key { |name| run_container(name, registry[name]) }
    @new = registry.push('outdated', '2')
    push_and_pull('stale', '2')
  end

  before { FileUtils.rm_rf(host.path('state')) }

  # The fact as a manifest gets it. Facter must log nothing.
  def fact(node = nil)
    result = node ? node.puppet('facts', 'show', '--render-as', 'json') : show_facts
    expect(result).to have_attributes(status: 0, stderr: '')
    JSON.parse(result.stdout)['docker_image_digests']
  end

  # The facts of the real puppetlabs-docker wait 90 s for an engine, which would hide this fact's deadline.
  def with_engine_at(socket)
    Dir.mktmpdir { |dir| yield Lab::Host.new(host.puppet_version, "unix://#{socket}", dir, real_modules: nil) }
  end

  def agent_processes
    Lab::Command.run({}, 'pgrep', '--full', '--list-full', 'docker-digest(.jar)? api').stdout.lines.grep_v(/pgrep/)
  end

  it 'describes each image that a container runs, and comes from disk the next time' do
    first = fact

    expect(first).to include('updates_available' => 1, 'degraded' => false)
    expect(first['images']).to match(
      registry['current:latest'] => include('status' => 'current', 'containers' => %w[current],
                                            'stale_containers' => []),
      registry['stale:latest'] => include('status' => 'current', 'stale_containers' => %w[stale]),
      registry['outdated:latest'] => include('status' => 'outdated', 'reason' => 'new_content',
                                             'local_digest' => @old['outdated'].digest, 'remote_digest' => @new.digest)
    )
    expect(host.agent_starts_during { expect(fact).to eq(first) }).to be_empty
  end

  it 'is absent if no engine runs' do
    UNIXServer.new(host.path('dead.sock')).close

    with_engine_at(host.path('dead.sock')) { |node| expect(fact(node)).to be_nil }
  end

  it 'is degraded if the agent prints nothing' do
    with_engine_at(engine.url.delete_prefix('unix://')) do |node|
      node.install_agent('exit 0')
      expect(fact(node)).to include('degraded' => true, 'error_kind' => be_a(String))
    end
  end

  it 'gives up on an engine that never answers, and leaves no child' do
    UNIXServer.open(host.path('hung.sock')) do |server|
      with_engine_at(server.path) do |node|
        # Longer than the lab waits for Puppet, so only the fact's deadline can end the wait.
        File.write(Lab::Host::SETTINGS, "timeout: 10m\n")
        expect(fact(node)).to include('degraded' => true)
      end

      expect(server.wait_readable(0)).to be_truthy, 'The agent never called the engine'
      expect(agent_processes).to be_empty
    end
  end
end
