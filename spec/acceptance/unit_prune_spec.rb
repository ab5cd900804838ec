# frozen_string_literal: true

require_relative 'support/acceptance'

Acceptance.describe 'A prune while a unit restarts', pairs: [Acceptance::OLDEST] do
  def host_class
    Lab::SystemdHost
  end

  def sync
    host.run('docker-digest', 'sync', '--restart', '--settle=1s')
  end

  def served
    engine.docker('exec', 'db', '/busybox', 'cat', '/data/file', '/version').split
  end

  before(:context) do
    release('db', '1')
    host.write_unit('docker-db', <<~UNIT)
      [Service]
      ExecStartPre=docker system prune --all --volumes --force
      ExecStart=docker run --rm --network none --volume data:/data --name db #{registry['db']}
      ExecStop=docker stop db
    UNIT
    host.systemctl('start', 'docker-db')
    Lab.await('the container') { engine.running == %w[db] }
    engine.docker('exec', 'db', '/busybox', 'sh', '-c', 'echo kept >/data/file')

    release('db', '2')
    @update = sync
    @served = served
  end

  it "keeps the unit's volume, and leaves no extra container" do
    expect(@update.status).to eq(0), @update.output
    expect(@served).to eq(%w[kept 2])
    expect(engine.docker('ps', '--all', '--format', '{{.Names}}')).to eq('db')
  end
end
