# frozen_string_literal: true

require_relative 'support/acceptance'

Acceptance.describe "Hooks in Puppet, around a unit's restart", pairs: [Acceptance::OLDEST] do
  def host_class
    Lab::SystemdHost
  end

  def in_db(script)
    engine.docker('exec', 'db', '/busybox', 'sh', '-c', script)
  end

  def converge
    host.apply(<<~PUPPET)
      docker_image_digest { '#{registry['db']}':
        containers => 'db',
        settle     => 1,
        hooks      => {
          before_stop  => { exec => ['/busybox', 'sh', '-c', 'test -e /data/idle || exit 75'], timeout => 30 },
          before_start => [
            { host => ['sh', '-c', '! systemctl is-active docker-db'] },
            { run => ['/busybox', 'cp', '/version', '/data/schema'] },
          ],
        },
      }
    PUPPET
  end

  before(:context) do
    release('db', '1')
    host.write_unit('docker-db', <<~UNIT)
      [Service]
      ExecStart=docker run --rm --network none --volume data:/data --name db #{registry['db']}
      ExecStop=docker stop db
    UNIT
    host.write_unit('client', "[Unit]\nRequires=docker-db.service\n[Service]\nExecStart=sleep 86400\n")
    host.systemctl('start', 'client')
    Lab.await('the container') { engine.running == %w[db] }
    release('db', '2')
    @deferred = converge
    in_db('echo >/data/idle')
    @update = converge
  end

  it 'reports no change while a hook says "not now"' do
    expect(@deferred.status).to eq(0), @deferred.output
  end

  it 'migrates while the unit is stopped, and starts its dependant again' do
    expect(@update.status).to eq(2), @update.output
    expect(in_db('/busybox cat /data/schema /version').delete("\n")).to eq('22')
    expect(host.run('systemctl', 'is-active', 'client').output.strip).to eq('active')
  end
end
