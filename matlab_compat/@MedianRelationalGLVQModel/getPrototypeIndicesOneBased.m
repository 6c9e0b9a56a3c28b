function value = getPrototypeIndicesOneBased(model)
  % The same positions counted from 1, for indexing arrays.
  value = model.indices + 1;
end
