# frozen_string_literal: true

require_relative 'support/acceptance'

Acceptance.describe 'Apply, apply, push, apply, apply', pairs: Acceptance.by_default(Acceptance::OLDEST) do
  containers = %w[web1 web2 web3 worker]

  before(:context) do
    manifest = <<~PUPPET
      #{declare('web:stable', subscribers: %w[web1 web2 web3])}
      #{declare('worker', subscribers: %w[worker])}
      #{declare('steady:1', subscribers: %w[steady])}
      lab::track_drift()
      file { '#{host.path('drifting')}': content => 'as declared' }
    PUPPET
    @runs = []
    @ids = []
    @starts = []
    apply = lambda do
      @starts << host.agent_starts_during { @runs << host.apply(manifest) }
      @ids << [*containers, 'steady'].to_h { |container| [container, engine.id_of(container)] }
    end

    @old, = %w[web:stable worker steady:1].map { |name| registry.push(name, '1.4.1') }
    apply.call
    @quiet_requests = registry.requests_during(&apply)
    @new, = %w[web:stable worker].map { |name| registry.push(name, '1.4.2') }
    host.write('drifting', 'edited by hand')
    2.times { apply.call }
  end

  it 'exits with 2, 0, 2 and 0' do
    expect(@runs).to match([2, 0, 2, 0].map { |status| have_attributes(status: status) })
  end

  it 'refreshes each subscriber exactly once, even if the tag is implicit' do
    expect(@runs.map { |run| run.restarts.sort }).to eq([[], [], containers, []])
  end

  it 'replaces the containers of the images that changed, in the third run only' do
    replaced = @ids.each_cons(2).map { |before, after| before.keys.reject { |name| before[name] == after[name] } }
    expect(replaced).to eq([[], containers, []])
  end

  it 'leaves them running the new content' do
    expect(containers.map { |container| engine.version_running_in(container) }).to all(eq('1.4.2'))
  end

  it 'names both digests and both versions in the change message' do
    expect(@runs[2].events(image('web:stable'))).to match([include(@old.digest, @new.digest, '1.4.1 → 1.4.2')])
  end

  it 'reports a hand-edited file as corrective drift, but not a new image' do
    expect(@runs[2].corrective?("File[#{host.path('drifting')}]")).to be(true)
    expect(@runs[2].corrective?(image('web:stable'))).to be(false)
  end

  it 'sends one HEAD for each tag in a quiet run' do
    expect(@quiet_requests.map(&:to_a)).to contain_exactly(
      %w[HEAD web manifests stable], %w[HEAD worker manifests latest], %w[HEAD steady manifests 1]
    )
  end

  it 'starts one agent for each run, the fact included' do
    expect(@starts).to all(eq(%w[api]))
  end
end
