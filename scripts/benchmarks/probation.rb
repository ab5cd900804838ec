# frozen_string_literal: true

# How soon the resident agent ends a crash loop that began after the gate. The times are those of the engine's events.

require_relative 'support/bench'

CRASH = ['/busybox', 'sh', '-c', 'trap "exit 0" TERM; /busybox sleep 3 & wait; exit 3'].freeze

registry = Lab::Registry.new(Dir.mktmpdir)
engine = Lab::Engine.new(ENV.fetch('STORE', 'containerd'), Dir.mktmpdir)
registry.push('web', '0', Cmd: ['/busybox', 'sh', '-c', 'trap "exit 0" TERM; /busybox sleep 3600 & wait'])
engine.docker('run', '--detach', '--restart=always', '--name=web', registry['web'])
host = Bench.host(engine)
host.serve('--settle', '1s')

version = 0
rollbacks = -> { File.read(host.path('serve.log')).scan(/rolled back /).size }
times_of = lambda do |action, since|
  engine.docker('events', '--since', since.to_s, '--until', Time.now.to_f.to_s, '--filter', "event=#{action}",
                '--format', '{{.Actor.Attributes.name}} {{.TimeNano}}')
        .lines.map(&:split).select { |name, _time| name == 'web' }.map { |_name, time| Integer(time) / 1e9 }
end
crash_loop = lambda do
  registry.push('web', (version += 1).to_s, Cmd: CRASH)
  before = rollbacks.call
  Bench.run(host, 'docker-digest', 'sync', '--restart', '--settle=1s')
  start = Time.now.to_f
  Bench.await { rollbacks.call > before }
  times_of.call('start', start).last - times_of.call('die', start).fetch(1)
end

seconds = Bench.race({ 'from the second crash until the old content runs' => crash_loop }).values.first
Bench.target('a crash loop is rolled back', seconds, at_most: 5, unit: ' s')
