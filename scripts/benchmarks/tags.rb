# frozen_string_literal: true

# `resolve --track` in a repository of 20,000 tags, with a heap of 64 MB, beside `crane ls`. Each request takes 50 ms.

require_relative 'support/bench'

TAGS = Array.new(20_000) { |number| "#{number / 1000}.#{number / 50 % 20}.#{number % 50}" }.freeze

directory = Dir.mktmpdir
registry = Lab::Registry.new(directory)
name = Bench::DistantRegistry.new(registry)['app']
registry.publish("app:#{TAGS.first}", Bench::SmallImage.manifest('app'))
# Pushing each tag would take minutes.
stored = File.join(directory, 'data/docker/registry/v2/repositories/app/_manifests/tags')
link = File.read(File.join(stored, TAGS.first, 'current/link'))
TAGS.each { |tag| File.write(File.join(FileUtils.mkdir_p(File.join(stored, tag, 'current')).first, 'link'), link) }

host = Bench.host
agent = %w[env JAVA_TOOL_OPTIONS=-Xmx64m docker-digest]
track = [*agent, 'resolve', '--track', 'major', "#{name}:#{TAGS.first}"]
abort 'resolve did not choose the highest tag' unless Bench.run(host, *track).stdout.include?(":#{TAGS.last}@")

crane, start, plain, tracking = Bench.race(
  {
    'crane ls' => Bench.command(host, 'crane', 'ls', name),
    "the JVM's start (--version)" => Bench.command(host, *agent, '--version'),
    'resolve' => Bench.command(host, *agent, 'resolve', "#{name}:#{TAGS.last}"),
    'resolve --track' => Bench.command(host, *track)
  }
).values
Bench.target('resolve --track less the start, over crane ls', (tracking - start) / crane, at_most: 1.5, unit: 'x')
Bench.target('what --track adds to resolve, over crane ls', (tracking - plain) / crane, at_most: 1.5, unit: 'x')
