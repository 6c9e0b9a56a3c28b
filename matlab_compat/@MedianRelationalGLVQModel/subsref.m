function value = subsref(model, steps)
  % Give model.getPrototypeIndices() and the other getters their Java syntax.
  if ~strcmp(steps(1).type, '.')
    error('mrglvq:model', 'A model cannot be indexed; call a getter such as getPrototypeIndices().');
  end
  switch steps(1).subs
    case 'getNumberOfPrototypes'
      value = numel(model.indices);
    case 'getPrototypeIndices'
      value = model.indices;
    case 'getPrototypeIndicesOneBased'
      value = model.indices + 1;
    case 'getPrototypeLabels'
      value = model.labels;
    case 'getNumberOfEpochs'
      value = max(numel(model.likelihoods) - 1, 0);
    case 'getLikelihoods'
      value = model.likelihoods;
    case 'getFileText'
      value = model.text{1};
    otherwise
      error('mrglvq:model', 'A model has no method %s.', steps(1).subs);
  end
  steps(1) = [];
  if ~isempty(steps) && strcmp(steps(1).type, '()') && isempty(steps(1).subs)
    steps(1) = [];
  end
  if ~isempty(steps)
    value = subsref(value, steps);
  end
end
