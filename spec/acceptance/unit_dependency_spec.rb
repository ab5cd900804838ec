# frozen_string_literal: true

require_relative 'support/acceptance'

Acceptance.describe 'A unit that requires another, which fails once', pairs: [Acceptance::OLDEST] do
  def host_class
    Lab::SystemdHost
  end

  before(:context) do
    release('db', '1')
    host.write_unit('storage', "[Service]\nType=oneshot\nExecStart=sh -c '! rm #{host.path('fail')}'\n")
    host.write_unit('docker-db', <<~UNIT)
      [Unit]
      Requires=storage.service
      After=storage.service
      [Service]
      ExecStart=docker run --rm --network none --name db #{registry['db']}
      ExecStop=docker stop db
    UNIT
    host.systemctl('start', 'docker-db')
    Lab.await('the container') { engine.running == %w[db] }
  end

  it 'is rolled back, and its new image is not quarantined' do
    release('db', '2')
    host.write('fail', '')

    result = host.run('docker-digest', 'sync', '--restart', '--settle=0s')

    expect(result.output).to include('needs a unit that could not start', 'rolled back', 'may not be the cause')
    expect(versions_running_in('db')).to eq(%w[1])
  end
end
