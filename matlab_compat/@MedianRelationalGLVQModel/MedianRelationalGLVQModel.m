function model = MedianRelationalGLVQModel(fields)
  % A trained model. Its getters are those of the Java library, and
  % getPrototypeIndicesOneBased for indexing MATLAB arrays.
  %
  % This is not a classdef because Octave cannot save those.
  if nargin == 0  % Loading a saved model calls this form.
    fields = struct('text', {{}}, 'indices', [], 'labels', [], 'likelihoods', []);
  end
  model = class(fields, 'MedianRelationalGLVQModel');
end
