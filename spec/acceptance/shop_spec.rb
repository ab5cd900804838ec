# frozen_string_literal: true

require_relative 'support/acceptance'
require_relative 'support/step_proxy'

# Each example publishes a revision of its own, and starts from whichever revision runs.
Acceptance.describe 'The shop in examples/', pairs: [Acceptance::NEWEST] do
  attr_reader :shop

  def images
    %w[migrate api worker web].map { |name| registry["shop/#{name}:stable"] }
  end

  # Adds a migration, and returns the number of the revision that has it.
  def next_revision
    (Dir[shop.path('app/migrations/*')].size + 1).tap do |number|
      shop.write_app("migrations/#{migration(number)}" => "ALTER TABLE orders ADD COLUMN note_#{number}_ text;\n")
    end
  end

  def publish(*names, **options)
    next_revision.tap { |revision| shop.publish(revision, *names, **options) }
  end

  def migration(revision)
    format('%03d-note.sql', revision)
  end

  # The job records each of its runs, even one with nothing to apply.
  def migration_runs(revision)
    Integer(shop.query("SELECT count(*) FROM migration_runs WHERE newest = '#{migration(revision)}'"))
  end

  def sync_command
    %w[docker-digest sync --restart --settle=0s --detailed-exitcodes] + ['--config', shop.path('config.yaml'), *images]
  end

  def sync
    host.run(*sync_command)
  end

  # Returns the steps that the run took.
  def sync_killed_after(step)
    pid_file = host.path('pid')
    kill = ->(seen) { Process.kill('KILL', Integer(File.read(pid_file))) if seen == step }
    StepProxy.open(host, engine, kill) do |proxy|
      result = host.run('env', "DOCKER_HOST=#{proxy.url}", 'sh', '-c', '"$@" & echo $! >"$0"; wait $!',
                        pid_file, *sync_command)
      expect(result.status).to eq(step ? 137 : 2), "No kill after #{step} in #{proxy.steps}: #{result.output}"
      proxy.steps
    end
  end

  def label
    'org.opencontainers.image.revision'
  end

  def revision_of(*objects)
    engine.docker('inspect', '--format', %({{index .Config.Labels "#{label}"}}), *objects)
  end

  def running_revision
    Integer(revision_of('shop-api-1'))
  end

  # Every container that the engine has, and the revisions of the four tags.
  def observed
    lines = engine.docker('ps', '--all', '--format', %({{.Names}} {{.State}} {{.Label "#{label}"}}))
    containers = lines.lines.map(&:strip).sort.map { |line| line.sub(/(migrate-1) (created|exited)/, '\1 stopped') }
    [*containers, revision_of(*images).split]
  end

  def all_on(revision)
    ["shop-api-1 running #{revision}", 'shop-db-1 running', "shop-migrate-1 stopped #{revision}",
     'shop-proxy-1 running', *%w[web-1 web-2 worker-1].map { |name| "shop-#{name} running #{revision}" },
     [revision.to_s] * 4]
  end

  # Such as "start api", for each container that starts or exits while the block runs.
  def events_during
    since = Time.now.strftime('%s.%N')
    events = host.path("events-#{since}")
    # The engine keeps only its last 256 events, and health checks make many.
    arguments = ['events', "--since=#{since}", '--filter=event=start', '--filter=event=die', '--format',
                 '{{.Action}} {{index .Actor.Attributes "com.docker.compose.service"}}']
    listener = Lab::Daemon.new('/run/lab/bin/docker', '--host', engine.url, *arguments, log: events) { true }
    yield
    File.readlines(events, chomp: true).grep(/ \S/)
  ensure
    listener&.stop
  end

  def backups
    engine.docker('exec', 'shop-db-1', 'ls', '/backup').split
  end

  def expect_to_serve
    Lab.await('the first order to be shipped, and listed through the proxy', seconds: 30) do
      order = JSON.parse(shop.request('/orders')).first
      order >= { 'item' => 'tea', 'shipped' => true } && shop.request('/').include?('Shop')
    rescue Net::HTTPFatalError
      false
    end
  end

  before(:context) do
    @shop = Lab::Shop.new(host, engine, registry)
    shop.publish(1)
    shop.up
    shop.request('/orders', 'tea')
  end

  after(:context) { shop&.stop }

  it 'holds half a push, and after the rest makes a backup, migrates and moves all in order' do
    old = running_revision
    earlier_backups = backups
    revision = publish('migrate', 'api')
    held = nil
    expect(events_during { held = sync }).to be_empty
    expect(held).to have_attributes(status: 0, output: include("waits for one value of #{label}"))
    expect([observed, backups, migration_runs(revision)]).to eq([all_on(old), earlier_backups, 0])

    shop.publish(revision, 'worker', 'web')
    events = events_during { expect(sync).to have_attributes(status: 2) }

    expect(events).to eq(['start migrate', 'die migrate', 'die api', 'start api', 'die worker', 'start worker',
                          'start web', 'die web', 'start web', 'die web'])
    expect([observed, migration_runs(revision)]).to eq([all_on(revision), 1])
    dumps = (backups - earlier_backups).map { |file| engine.docker('exec', 'shop-db-1', 'cat', "/backup/#{file}") }
    expect(dumps).to match([include("\ttea\t")])
    expect(dumps.join).not_to include("note_#{revision}_")
    expect_to_serve
    expect(shop.request('/orders')).to include("note_#{revision}_")
  end

  it 'takes the whole group back for a bad worker, and does not try it again' do
    old = running_revision
    revision = publish(edits: { 'worker' => "#!/bin/sh\nexit 3\n" })

    events = events_during { expect(sync).to have_attributes(status: 4) }

    expect(events.grep(/start (migrate|api|web)/)).to eq(['start migrate', 'start api', 'start api'])
    expect(events_during { expect(sync).to have_attributes(status: 0) }).to be_empty
    expect([observed, migration_runs(revision)]).to eq([all_on(old), 1])
    expect_to_serve
  end

  it 'has all old or all new one run after a SIGKILL, and runs no migration twice', skip: Acceptance::ONLY_WITH_ALL do
    # The first releases also remove the images of earlier examples. Later ones all take the same steps.
    steps = Array.new(3) { publish.then { sync_killed_after(nil) } }.last

    steps.each do |step|
      old = running_revision
      revision = publish
      sync_killed_after(step)
      result = sync

      expect([step, result.output, observed, migration_runs(revision)])
        .to match([step, String, all_on(revision), 1]).or match([step, String, all_on(old), be <= 1])
      expect_to_serve
    end
  end
end
