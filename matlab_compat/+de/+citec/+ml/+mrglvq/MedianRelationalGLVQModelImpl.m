function model = MedianRelationalGLVQModelImpl(W, Y_W, L)
  % Build a model by hand from 0-based indices W, their labels and, optionally, likelihoods.
  if nargin < 3, L = []; end
  model = MedianRelationalGLVQModel(mrglvq_call('build', W, Y_W, L));
end
