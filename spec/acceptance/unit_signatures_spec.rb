# frozen_string_literal: true

require 'openssl'
require_relative 'support/acceptance'

Acceptance.describe 'A unit that needs a signature, and restarts with another', pairs: [Acceptance::NEWEST] do
  def host_class
    Lab::SystemdHost
  end

  def unit(name, *dependencies)
    host.write_unit("docker-#{name}", <<~UNIT)
      [Unit]
      #{dependencies.join("\n")}
      [Service]
      ExecStartPre=test ! -e #{host.path("#{name}-fails")}
      ExecStart=docker run --rm --network none --name #{name} #{registry[name]}
      ExecStop=-docker stop #{name}
    UNIT
  end

  def agent(*command, status: 0)
    result = host.run('docker-digest', *command, "--config=#{host.path('config.yaml')}", registry['db'])
    expect(result.status).to eq(status), result.output
    result.output
  end

  def crashes_on_signal
    [*Acceptance::SERVER[0..-2], "trap 'exit 3' USR1; #{Acceptance::SERVER.last}"]
  end

  def update_db(version)
    release('db', version, Cmd: crashes_on_signal)
    agent('sync', '--restart')
  end

  def crash_db
    engine.docker('exec', '--detach', 'db', '/busybox', 'kill', '-USR1', '1')
    Lab.await('the crash') { host.run('systemctl', 'is-failed', 'docker-db').status.zero? }
  end

  def pull_unsigned_client
    engine.docker('pull', registry['client'])
  end

  def versions
    Lab.await('the containers', seconds: 30) { engine.running == %w[client db] }
    versions_running_in('db', 'client')
  end

  before(:context) do
    host.write('shop.pub', OpenSSL::PKey::RSA.new(2048).public_key.to_pem)
    rules = { registry['client'] => { keys: [host.path('shop.pub')] } }
    host.write('config.yaml', JSON.generate(settle: '1s', verify: rules))
    %w[db client].each { |name| release(name, '1', Cmd: crashes_on_signal) }
    unit('db')
    unit('client', 'Requires=docker-db.service')
    host.systemctl('start', 'docker-client')
    versions
    release('client', '2')
  end

  it 'keeps its image through an update and a rollback, whatever was pulled by hand' do
    pull_unsigned_client
    expect(update_db('2')).to include('back to the image of client', 'restarted client')
    expect(versions).to eq(%w[2 1])

    pull_unsigned_client
    agent('rollback')
    expect(versions).to eq(%w[1 1])
  end

  it 'keeps it when the other unit is rolled back after a crash, and when that is started again' do
    update_db('3')
    crash_db
    pull_unsigned_client
    expect(agent('sync', status: 1)).to include('back to the image of client', 'rolled back')
    expect(versions).to eq(%w[1 1])

    crash_db
    pull_unsigned_client
    expect(agent('sync', status: 1)).to include('back to the image of client', 'started db')
    expect(versions).to eq(%w[1 1])
  end

  it 'starts on its own image after an update has left it down' do
    host.write('client-fails', '')
    release('db', '4', Cmd: crashes_on_signal)
    agent('sync', '--restart', '--no-rollback', status: 1)
    File.delete(host.path('client-fails'))
    pull_unsigned_client

    expect(agent('sync')).to include('back to the image of client', 'started client')
    expect(versions).to eq(%w[4 1])
  end

  it 'is left running by a rollback, if a build has deleted its image' do
    update_db('5')
    host.write('build/Dockerfile', "FROM #{registry['db']}\nUSER 0\n")
    engine.docker('build', '--tag', registry['client'], host.path('build'))

    starts = engine.starts_during { expect(agent('rollback').scan('will not start container client').size).to eq(1) }
    expect(starts).to eq(%w[db])
    expect(versions).to eq(%w[1 1])
  end
end
