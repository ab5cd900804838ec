# frozen_string_literal: true

# How soon a push runs, and how long a plain container is down for it. The times are those of the engine's events.

require_relative 'support/bench'

# It ends at once on SIGTERM, as a well-behaved service does. Waiting out a stop time-out would hide every difference.
RUN = %w[run --detach --init --name].freeze
WEBHOOK = URI('http://127.0.0.1:9464/webhook?secret=for-the-benchmark')

registry = Lab::Registry.new(Dir.mktmpdir)
distant = Bench::DistantRegistry.new(registry)
engine = Lab::Engine.new(ENV.fetch('STORE', 'containerd'), Dir.mktmpdir)
%w[followed manual].each do |name|
  registry.push(name, '0')
  engine.docker(*RUN, name, distant[name])
end
host = Bench.host(engine)
host.write('secret', 'for-the-benchmark')
host.serve('--action', 'restart', '--settle', '100ms', '--listen', "#{WEBHOOK.host}:#{WEBHOOK.port}",
           '--webhook-secret-file', host.path('secret'))

# Seconds from the start of the block to the first signal that a container gets, and to the start that follows.
events_of = lambda do |&action|
  start = Time.now.to_f
  action.call
  lines = engine.docker('events', '--since', start.to_s, '--until', Time.now.to_f.to_s, '--filter', 'type=container',
                        '--format', '{{.Actor.Attributes.name}} {{.Action}} {{.TimeNano}}')
  lines = lines.lines.grep_v(/\.docker-digest-pause-/).map { |line| line.split.drop(1) }
  %w[kill start].map { |name| (Integer(lines.assoc(name).last) / 1e9) - start }
end

version = 0
updates = -> { File.read(host.path('serve.log')).scan(/updated /).size }
by_webhook = lambda do
  registry.push('followed', (version += 1).to_s)
  before = updates.call
  events_of.call do
    Net::HTTP.post(WEBHOOK, JSON.generate(repository: { repo_name: 'followed' })).value
    Bench.await { updates.call > before }
  end
end
by_hand = lambda do
  registry.push('manual', (version += 1).to_s)
  steps = [['pull', distant['manual']], %w[stop manual], %w[rm manual], [*RUN, 'manual', distant['manual']]]
  events_of.call { steps.each { |step| engine.docker(*step) } }
end
down = ->(events) { events.last - events.first }

by_webhook.call
webhook, manual, update, restart = Bench.race(
  {
    'webhook to running' => -> { by_webhook.call.last },
    'docker pull, stop, rm and run, to running' => -> { by_hand.call.last },
    'down in an update' => -> { down.call(by_webhook.call) },
    'down in docker restart' => -> { down.call(events_of.call { engine.docker('restart', 'manual') }) }
  }
).values
Bench.target('webhook above doing it by hand', webhook - manual, at_most: 0.5, unit: ' s')
Bench.target('time down, over docker restart', update / restart, at_most: 1.3, unit: 'x')
