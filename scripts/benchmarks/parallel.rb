# frozen_string_literal: true

# Many images change at once, and the registry is 100 ms away. IMAGES sets how many. Each contender has its own
# repositories and containers, and gets new content before each round.

require_relative 'support/bench'

COUNT = Integer(ENV.fetch('IMAGES', 20))
SETTLE = 1

registry = Lab::Registry.new(Dir.mktmpdir)
distant = Bench::DistantRegistry.new(registry, delay: 0.1)
engine = Lab::Engine.new(ENV.fetch('STORE', 'containerd'), Dir.mktmpdir)
host = Bench.host(engine)
names = ->(group) { Array.new(COUNT) { |number| "#{group}#{number}" } }
images = ->(group) { names.call(group).map { |name| distant[name] } }
version = 0
push = lambda do |group|
  version += 1
  Bench.each_in_parallel(names.call(group)) { |name| registry.push(name, "#{name}-#{version}") }
end
compose = ->(group, *command) { Bench.run(host, 'docker', 'compose', '--file', host.path("#{group}.yaml"), *command) }

# With init, a container exits at once on SIGTERM. Waiting for the stop timeout would hide every difference.
%w[peer composed].each do |group|
  push.call(group)
  services = names.call(group).to_h { |name| [name, { image: distant[name], init: true }] }
  host.write("#{group}.yaml", JSON.generate(name: group, services: services))
  compose.call(group, 'up', '--detach')
end
push.call('plain')
Bench.each_in_parallel(names.call('plain')) do |name|
  engine.docker('run', '--detach', '--init', '--name', name, distant[name])
end

timed = lambda do |group, &action|
  lambda do
    push.call(group)
    Bench.seconds(&action)
  end
end
sync = lambda do |group, *options|
  timed.call(group) do
    Bench.run(host, 'docker-digest', 'sync', '--detailed-exitcodes', *options, *images.call(group), status: 2)
  end
end
restart = ['--restart', "--settle=#{SETTLE}s"]

pull_and_up, composed, all_at_once, plain, compose_pull, pull, start = Bench.race(
  {
    'compose pull, and up --wait' => timed.call('peer') do
      compose.call('peer', 'pull')
      compose.call('peer', 'up', '--wait')
    end,
    'sync --restart, Compose services' => sync.call('composed', *restart),
    "the same with --parallel=#{COUNT}" => sync.call('composed', *restart, "--parallel=#{COUNT}"),
    'sync --restart, plain containers' => sync.call('plain', *restart),
    'compose pull' => timed.call('peer') { compose.call('peer', 'pull') },
    'sync, pull only' => sync.call('plain'),
    "the JVM's start: history" => Bench.command(host, 'docker-digest', 'history')
  },
  rounds: Integer(ENV.fetch('ROUNDS', 3))
).values
Bench.target('Compose services, less the settle', (composed - SETTLE) / pull_and_up, at_most: 1.5, unit: 'x')
Bench.target('the same, all at once', (all_at_once - SETTLE) / pull_and_up, at_most: 1.5, unit: 'x')
Bench.target('plain containers, less the settle', (plain - SETTLE) / pull_and_up, at_most: 1.5, unit: 'x')
Bench.target("pull only, less the JVM's start", (pull - start) / compose_pull, at_most: 1.5, unit: 'x')
