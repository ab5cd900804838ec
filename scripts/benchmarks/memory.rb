# frozen_string_literal: true

# Whether the resident agent stays small and flat over 2,000 cycles of 50 images. The registry has no added delay.

require_relative 'support/bench'

CYCLES = Integer(ENV.fetch('CYCLES', 2000))
IMAGES = 50
METRICS = URI('http://127.0.0.1:9464/metrics')

def cycles
  Net::HTTP.get(METRICS).scan(/^docker_digest_registry_requests_total.* (\S+)$/).flatten.sum(&:to_f).to_i / IMAGES
end

def status(pid, field)
  File.read("/proc/#{pid}/status")[/^#{field}:\s*(\d+)/, 1].to_i
end

# The histogram follows a full collection, so it counts what is live.
def live_heap_kib(host, pid)
  Bench.run(host, 'jcmd', pid.to_s, 'GC.class_histogram').stdout[/^Total\s+\d+\s+(\d+)/, 1].to_i / 1024
end

registry = Lab::Registry.new(Dir.mktmpdir)
engine = Lab::Engine.new(ENV.fetch('STORE', 'containerd'), Dir.mktmpdir)
Bench.each_in_parallel(Bench.publish(registry, IMAGES)) { |name| engine.docker('create', registry[name]) }
host = Bench.host(engine)
pid = host.serve('--tag-resolution-interval', '10ms', '--listen', "#{METRICS.host}:#{METRICS.port}").pid

puts "cycle\tRSS MB\tlive heap KiB\tthreads\tdescriptors"
peaks = (1..5).map do |fifth|
  Bench.await(1) { cycles >= CYCLES * fifth / 5 }
  resident = status(pid, 'VmRSS') * 1024 / 1e6
  threads = status(pid, 'Threads')
  descriptors = Dir.children("/proc/#{pid}/fd").size
  puts [cycles, resident.round(1), live_heap_kib(host, pid), threads, descriptors].join("\t")
  status(pid, 'VmHWM') * 1024 / 1e6
end
Bench.target('peak RSS', peaks.max, at_most: 96, unit: ' MB')
