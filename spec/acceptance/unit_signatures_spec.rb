# frozen_string_literal: true

require 'openssl'
require_relative 'support/acceptance'

Acceptance.describe 'A unit that needs a signature, and restarts with another', pairs: [Acceptance::NEWEST] do
  def host_class
    Lab::SystemdHost
  end

  def unit(name, *dependencies)
    File.write(host.machine.file("/etc/systemd/system/docker-#{name}.service"), <<~UNIT)
      [Unit]
      #{dependencies.join("\n")}
      [Service]
      ExecStart=docker run --rm --network none --name #{name} #{registry[name]}
      ExecStop=docker stop #{name}
    UNIT
  end

  # Someone pulls unsigned content for `client` before each command.
  def after_pull_by_hand(*command)
    engine.docker('pull', registry['client'])
    result = host.run('docker-digest', *command, "--config=#{host.path('config.yaml')}", registry['db'])
    expect(result.status).to eq(0), result.output
    result.output
  end

  before(:context) do
    host.write('shop.pub', OpenSSL::PKey::RSA.new(2048).public_key.to_pem)
    rules = { registry['client'] => { keys: [host.path('shop.pub')] } }
    host.write('config.yaml', JSON.generate(settle: '1s', verify: rules))
    %w[db client].each { |name| release(name, '1') }
    unit('db')
    unit('client', 'Requires=docker-db.service')
    host.systemctl('start', 'docker-client')
    Lab.await('the containers') { engine.running == %w[client db] }
    %w[db client].each { |name| release(name, '2') }
  end

  it 'keeps its image through an update and a rollback, whatever was pulled by hand' do
    expect(after_pull_by_hand('sync', '--restart')).to include('back to what client runs', 'restarted client')
    expect(versions_running_in('db', 'client')).to eq(%w[2 1])

    after_pull_by_hand('rollback')
    expect(versions_running_in('db', 'client')).to eq(%w[1 1])
  end
end
