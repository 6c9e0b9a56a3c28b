function value = getPrototypeIndices(model)
  % The prototypes' positions among the training objects, counted from 0.
  value = model.indices;
end
