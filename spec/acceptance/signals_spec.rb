# frozen_string_literal: true

require_relative 'support/acceptance'

Acceptance.describe 'A signal to Puppet while the old container stops', pairs: [Acceptance::CLASSIC_ON_8] do
  def release_slow(version)
    script = 'trap "echo stopping; /busybox sleep 3; exit" TERM; /busybox sleep 3600 & wait'
    registry.push('app', version, Cmd: ['/busybox', 'sh', '-c', script])
  end

  # Returns what Puppet printed, once it has exited.
  def update_to(version)
    release_slow(version)
    log = host.path("puppet-#{version}.log")
    puppet = host.start_apply(declare('app', "containers => 'web'"), log) do
      engine.docker('logs', 'web').include?('stopping')
    end
    yield puppet.pid
    puppet.wait
    File.read(log)
  end

  def containers
    engine.docker('ps', '--all', '--format', '{{.Names}} {{.State}}')
  end

  before(:context) do
    File.write(Lab::Host::SETTINGS, "settle: 0s\n")
    release_slow('0')
    engine.docker('run', '--detach', '--network=none', '--restart=always', '--name=web', registry['app'])
  end

  # Puppet traps INT, as from Ctrl-C; TERM and HUP both end it by Ruby's default.
  { 'INT' => 'process group', 'TERM' => 'process' }.each do |signal, target|
    it "finishes the update before Puppet exits on #{signal} to its #{target}" do
      output = update_to(signal) { |pid| Process.kill(signal, target == 'process' ? pid : -pid) }

      expect(output).to include('to finish or undo its update')
      expect([containers, engine.version_running_in('web')]).to eq(['web running', signal])
    end
  end

  it 'finishes the update after Puppet is killed' do
    update_to('KILL') { |pid| Process.kill('KILL', -pid) }
    Lab.await('the update to end') { Dir[host.path('state/journal/*.json')].empty? }

    expect([containers, engine.version_running_in('web')]).to eq(['web running', 'KILL'])
  end
end
