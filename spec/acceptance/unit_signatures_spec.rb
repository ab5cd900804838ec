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

  def sync
    settings = "--config=#{host.path('config.yaml')}"
    host.run('docker-digest', 'sync', settings, '--restart', '--settle=1s', registry['db'])
  end

  before(:context) do
    host.write('shop.pub', OpenSSL::PKey::RSA.new(2048).public_key.to_pem)
    host.write('config.yaml', JSON.generate(verify: { registry['client'] => { keys: [host.path('shop.pub')] } }))
    %w[db client].each { |name| release(name, '1') }
    unit('db')
    unit('client', 'Requires=docker-db.service')
    host.systemctl('start', 'docker-client')
    Lab.await('the containers') { engine.running == %w[client db] }

    %w[db client].each { |name| release(name, '2') }
    engine.docker('pull', registry['client'])
    @starts = engine.starts_during { @refused = sync }
    engine.docker('tag', @refused.output[/docker tag (\S+)/, 1], registry['client'])
    @updated = sync
  end

  it 'is not restarted onto unsigned content that was pulled by hand' do
    expect(@refused.status).to eq(1)
    expect(@refused.output).to include('client', 'without a valid signature')
    expect(@starts).to be_empty
  end

  it 'restarts once its tag has what it ran before, as the error advises' do
    expect(@updated.status).to eq(0), @updated.output
    expect(versions_running_in('db', 'client')).to eq(%w[2 1])
  end
end
