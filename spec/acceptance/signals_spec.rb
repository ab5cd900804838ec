# frozen_string_literal: true

require_relative 'support/acceptance'

Acceptance.describe 'A signal to Puppet while the old container stops', pairs: [Acceptance::NEWEST] do
  # The container's stop lasts until the spec creates /shared/continue.
  def release_slow(version)
    stop = ': >/shared/stopping; until [ -e /shared/continue ]; do /busybox sleep 0.1; done; exit'
    registry.push('app', version, Cmd: ['/busybox', 'sh', '-c', "trap '#{stop}' TERM; /busybox sleep 3600 & wait"])
  end

  # Yields Puppet's process id and its log while the old container stops. Returns once Puppet has exited.
  def update_to(version)
    release_slow(version)
    FileUtils.rm_f(Dir[host.path('shared/*')])
    log = host.path("puppet-#{version}.log")
    puppet = host.start_apply(declare('app', "containers => 'web'"), log) { File.exist?(host.path('shared/stopping')) }
    begin
      yield puppet.pid, log
    ensure
      host.write('shared/continue', '')
    end
    puppet.wait
  end

  def containers
    engine.docker('ps', '--all', '--format', '{{.Names}} {{.State}}')
  end

  before(:context) do
    File.write(Lab::Host::SETTINGS, "settle: 0s\n")
    release_slow('0')
    engine.docker('run', '--detach', '--network=none', '--restart=always', '--name=web', '--stop-timeout=120',
                  "--volume=#{host.path('shared')}:/shared", registry['app'])
  end

  # Puppet traps INT, as from Ctrl-C; TERM and HUP both end it by Ruby's default.
  { 'INT' => 'process group', 'TERM' => 'process' }.each do |signal, target|
    it "finishes the update before Puppet exits on #{signal} to its #{target}" do
      update_to(signal) do |pid, log|
        Process.kill(signal, target == 'process' ? pid : -pid)
        Lab.await('the warning') { File.read(log).include?('to finish or roll back its update') }
      end

      expect([containers, engine.version_running_in('web')]).to eq(['web running', signal])
    end
  end

  it 'finishes the update after Puppet is killed' do
    update_to('KILL') { |pid| Process.kill('KILL', -pid) }
    Lab.await('the update to end') { host.run('docker-digest', 'history').stdout.include?('KILL') }

    expect([containers, engine.version_running_in('web')]).to eq(['web running', 'KILL'])
  end
end
