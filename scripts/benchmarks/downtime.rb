# frozen_string_literal: true

# The requests that fail while the two web replicas of examples/shop are updated behind nginx. A bad image runs, but
# answers 404, which also fails its health check. The client does not retry; nginx does if a replica is gone.

require_relative 'support/bench'
require_relative 'support/steady_client'

RATE = 50
# The client goes on for this long after each command, to count what the command leaves behind.
AFTERWARDS = 3

registry = Lab::Registry.new(Dir.mktmpdir)
engine = Lab::Engine.new(ENV.fetch('STORE', 'containerd'), Dir.mktmpdir)
host = Bench.host(engine)
shop = Lab::Shop.new(host, engine, registry)
shop.publish(1)
shop.up

dockerfile = File.read(shop.path('app/Dockerfile'))
bad = { 'Dockerfile' => dockerfile.sub('COPY index.html /www/', 'COPY index.html /www/misplaced.html') }
sync = lambda do |status|
  Bench.run(host, 'docker-digest', 'sync', '--restart', '--strategy=start-first', '--detailed-exitcodes',
            registry['shop/web:stable'], status: status)
end
compose = lambda do |status|
  command = ['docker', 'compose', '--project-directory', shop.path('')]
  Bench.run(host, *command, 'pull', 'web')
  Bench.run(host, *command, 'up', '--wait', 'web', status: status)
end

revision = 1
measure = lambda do |name, edits, &update|
  shop.publish(revision += 1, 'web', edits: edits)
  client = Bench::SteadyClient.new(RATE) { shop.request('/') }
  seconds = Bench.seconds(&update)
  sleep AFTERWARDS
  times = client.stop
  puts format('%<name>-44s %<failed>4d of %<sent>4d failed, slowest answer %<slowest>.2f s, command %<seconds>.1f s',
              name: name, failed: times.count(nil), sent: times.size, slowest: times.compact.max || 0, seconds: seconds)
  times.count(nil)
end

failed = measure.call('start-first, good image', {}) { sync.call(2) }
failed += measure.call('start-first, bad image', bad) { sync.call(4) }
measure.call('compose pull, and up --wait, good image', {}) { compose.call(0) }
# This comes last, as it leaves the service down.
measure.call('compose pull, and up --wait, bad image', bad) { compose.call(1) }
Bench.target('failed requests with start-first', failed, at_most: 0, unit: '')
