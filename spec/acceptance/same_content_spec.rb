# frozen_string_literal: true

require_relative 'support/acceptance'

# By default, the agent's SameContentIT covers this.
Acceptance.describe_with_all 'A tag that moves to the same content' do
  moves = {
    'attested' => { build: 2 },
    'other-platform' => { foreign_version: '2' },
    'recompressed' => { recompressed: true }
  }

  before(:context) do
    manifest = moves.keys.map { |name| declare(name, subscribers: [name]) }.join

    @first = moves.keys.map { |name| registry.push(name, '1') }
    host.apply(manifest)
    @images_before = engine.images
    @moved = moves.map { |name, move| registry.push(name, '1', **move) }
    @requests = registry.requests_during { @run = host.apply(manifest) }
    @next_requests = registry.requests_during { @next_run = host.apply(manifest) }
    @images_after = engine.images
    # The containerd store describes an image as blank if it already had a layer under another compression.
    moves.each { |name, move| registry.push(name, '2', **move) }
    @real_change = host.apply(manifest)
    @last_run = host.apply(manifest)
  end

  it 'gives no event and no restart, though every digest moved' do
    expect(@moved.map(&:digest) & @first.map(&:digest)).to be_empty
    expect([@run, @next_run]).to all(have_attributes(status: 0, restarts: []))
  end

  it 'pulls nothing' do
    layers = @moved.flat_map { |index| index.native.layers.map(&:digest) }
    expect(@requests.select { |request| request.verb == 'GET' }.map(&:target) & layers).to be_empty
    expect(@images_after).to eq(@images_before)
  end

  it 'costs one HEAD for each tag, and no GET, in the run after' do
    expect(@next_requests.map(&:to_a)).to match_array(moves.keys.map { |name| ['HEAD', name, 'manifests', 'latest'] })
  end

  it 'still sees the next real change, once' do
    expect(@real_change).to have_attributes(status: 2, restarts: match_array(moves.keys))
    expect(moves.keys.map { |name| engine.version_running_in(name) }).to all(eq('2'))
    expect(@last_run).to have_attributes(status: 0)
  end
end
